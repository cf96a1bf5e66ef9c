#include "actors/job/apply.hpp"

#include <algorithm>
#include <utility>

#include "protocol/records/limits.hpp"

namespace troupe {
namespace {

using namespace event;

constexpr int attempts_with_tasks = 16;

/// Drops the step that ended first, if the record keeps as many ended ones as it may.
void make_room_for_an_end(std::vector<JobStep>& steps) {
  const auto has_ended = [](const JobStep& step) { return step.outcome.has_value(); };
  if (std::cmp_less(std::ranges::count_if(steps, has_ended), limits::ended_steps_kept)) return;
  steps.erase(std::ranges::min_element(
      steps, {}, [](const JobStep& step) { return step.ended_at.value_or(Instant::max()); }));
}

struct Apply {
  Job& job;
  Instant at;

  void enter(JobState state) const {
    if (std::exchange(job.state, state) != state) job.since = at;
  }
  void wait_anew() const {
    if (job.state == JobState::pending) job.since = at;
  }
  void await_dependencies(bool waits) const {
    job.stranded_by.clear();
    if (job.array) {
      job.array->stranded = {};
      job.array->blocked = waits ? job.array->unstarted : RangeSet{};
    } else {
      job.awaits_dependencies = waits;
    }
  }
  void unblock(const RangeSet& elements) const {
    job.array->blocked.remove(elements);
    job.array->stranded.remove(elements);
    if (job.array->stranded.empty()) job.stranded_by.clear();
  }
  void remove_unstarted(const RangeSet& elements) const {
    job.array->unstarted.remove(elements);
    unblock(elements);
  }
  Attempt& attempt() const { return job.attempts.back(); }
  JobStep& step(uint32_t number) const {
    return *std::ranges::lower_bound(attempt().job_steps, number, {}, &JobStep::number);
  }

  void operator()(const Submitted&) const {
    const auto& policies = job.spec.policies;
    job.submitted_at = job.since = at;
    job.held = policies.hold;
    job.not_before = policies.begin;
    if (job.spec.array) {
      job.array = ArrayProgress{.unstarted{{{job.id + 1, job.id + 1 + job.spec.array->size()}}}};
    }
    await_dependencies(!policies.dependencies.terms.empty());
  }

  void operator()(const Held& held) const {
    job.held = true;
    job.hold_binds_owner = held.binds_owner;
    wait_anew();
  }

  void operator()(const Released&) const {
    job.held = job.hold_binds_owner = false;
    wait_anew();
  }

  void operator()(const Updated& updated) const {
    const auto& changes = updated.changes;
    command::apply(changes, job.spec);
    if (changes.begin) job.not_before = changes.begin;
    if (changes.dependencies) await_dependencies(!changes.dependencies->terms.empty());
    if (changes.begin || changes.dependencies) wait_anew();
  }

  void operator()(const DependenciesMet&) const {
    await_dependencies(false);
    wait_anew();
  }

  void operator()(const Stranded& stranded) const {
    job.stranded_by = stranded.obstacle;
    if (job.array) job.array->stranded.add(stranded.elements);
    wait_anew();
  }

  void operator()(const BeginReached&) const {
    job.not_before.reset();
    wait_anew();
  }

  void operator()(const Placed& placed) const {
    const auto queued_at = job.attempts.empty() ? job.submitted_at : job.since;
    // Only the last two attempts keep their steps, or a record could hold tens of thousands.
    if (job.attempts.size() >= 2) job.attempts.end()[-2].job_steps.clear();
    if (job.attempts.size() >= attempts_with_tasks) {
      job.attempts.end()[-attempts_with_tasks].tasks.clear();
    }
    job.attempts.push_back({.number = static_cast<uint32_t>(job.attempts.size() + 1),
                            .cluster = placed.cluster,
                            .shares = placed.shares,
                            .stages = {{Stage::queued, queued_at}, {Stage::dispatch, at}},
                            .kill_timeout = placed.kill_timeout});
    enter(JobState::starting);
  }

  void operator()(const StageEntered& entered) const {
    attempt().stages.push_back({entered.stage, at});
    if (entered.stage == Stage::epilog) enter(JobState::stopping);
  }

  void operator()(const Started& started) const {
    attempt().steps.push_back(started.step);
    // A stop may have overtaken the news of the start.
    auto& stages = attempt().stages;
    stages.insert(std::ranges::find(stages, Stage::killing, &StageStart::stage),
                  {Stage::running, std::min(at, attempt().began(Stage::killing).value_or(at))});
    if (!job.stop) enter(JobState::running);
  }

  void operator()(const Signalled&) const {}
  void operator()(const SingledOut&) const {}

  void operator()(const StopRequested& stop) const {
    if (!job.stop && job.live_attempt() != nullptr && !attempt().began(Stage::epilog)) {
      attempt().stages.push_back({Stage::killing, at});
    }
    job.stop = stop.request;
    enter(JobState::stopping);
  }

  void operator()(const AttemptEnded& ended) const {
    attempt().ended_at = at;
    attempt().outcome = ended.outcome;
    attempt().usage = ended.usage;
  }

  void operator()(const Requeued& requeued) const {
    if (requeued.cause == RequeueCause::user) {
      job.retries_used = job.requeues_used = 0;
    } else if (requeued.cause == RequeueCause::retry) {
      ++job.retries_used;
    } else if (attempt().outcome->state == JobState::lost) {
      ++job.requeues_used;
    }
    job.stop.reset();
    job.outcome.reset();
    job.not_before = std::max(job.not_before, requeued.not_before);
    if (job.array) job.array->unstarted.add(std::exchange(job.array->withdrawn, {}));
    if (requeued.cause == RequeueCause::user) {
      const auto& policies = job.spec.policies;
      if (policies.begin > at) job.not_before = std::max(job.not_before, policies.begin);
      await_dependencies(!policies.dependencies.terms.empty());
    }
    const bool has_started = job.array && job.array->unstarted.size() < job.spec.array->size();
    enter(has_started ? JobState::running : JobState::pending);
  }

  void operator()(const Ended& ended) const {
    job.outcome = ended.outcome;
    job.stop.reset();
    job.held = job.hold_binds_owner = false;
    job.not_before.reset();
    enter(ended.outcome.state);
  }

  void operator()(const ElementsDetached& detached) const {
    remove_unstarted(detached.elements);
    job.array->withdrawn.remove(detached.elements);
    if (detached.started) enter(JobState::running);
  }

  void operator()(const ElementsUnblocked& unblocked) const { unblock(unblocked.elements); }

  void operator()(const ElementsWithdrawn& withdrawn) const {
    remove_unstarted(withdrawn.elements);
    job.array->withdrawn.add(withdrawn.elements);
    job.array->withdrawal_detail = withdrawn.detail;
    job.array->withdrawn_by = withdrawn.by_uid;
  }

  void operator()(const StepAsked& asked) const {
    attempt().job_steps.push_back({asked.step, asked.request, at});
    attempt().last_job_step = asked.step;
  }

  void operator()(const StepPlaced& placed) const {
    step(placed.step).started_at = at;
    step(placed.step).shares = placed.shares;
  }

  void operator()(const StepStopRequested& stop) const { step(stop.step).stop = stop.request; }

  void operator()(const StepEnded& ended) const {
    make_room_for_an_end(attempt().job_steps);
    step(ended.step.number) = ended.step;
    attempt().usage += ended.step.usage;
  }

  void operator()(const TaskChanged& changed) const {
    auto& tasks = attempt().tasks;
    const auto known = std::ranges::find(tasks, changed.task.name, &TaskReport::name);
    (known == tasks.end() ? tasks.emplace_back() : *known) = changed.task;
  }

  void operator()(const Reopened&) const {
    job.outcome.reset();
    enter(JobState::running);
  }
};

/// An array's other offers still hold when some of its elements start or become ready.
bool keeps_offers(const event::Any& what) {
  const auto* detached = std::get_if<ElementsDetached>(&what);
  return (detached != nullptr && detached->started) ||
         std::holds_alternative<ElementsUnblocked>(what);
}

}  // namespace

void apply(const JobEvent& event, Job& job) {
  std::visit(Apply{job, event.at}, event.what);
  if (!keeps_offers(event.what)) ++job.ticket;
}

}  // namespace troupe
