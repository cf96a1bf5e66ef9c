#include "runtime/tasks/allocation.hpp"

#include "protocol/records/executors.hpp"
#include "runtime/tasks/channel.hpp"

namespace troupe::tasks {
namespace {

using namespace std::chrono_literals;

/// A shorter wait needs no explaining.
constexpr Duration unremarkable_wait = 1s;
/// For the end to be recorded, so that the caller's next command sees it. Epilogs may take longer.
constexpr Duration recording_time = 5s;

task_wire::Release release_for(const Outcome& result) {
  if (result.signal) return {.signal = result.signal};
  return {.exit_status = exit_code(result)};
}

}  // namespace

void make_allocation(JobSpec& spec, Payload& payload) {
  if (!is_built_in_executor(spec.executor)) {
    throw std::runtime_error{"a job with --executor cannot be interactive; leave one of them out"};
  }
  spec.executor = allocation_executor;
  spec.policies.requeue = false;
  spec.policies.retries = 0;
  spec.streams = {.folder = spec.streams.folder,
                  .output = "/dev/null",
                  .append = spec.streams.append,
                  .umask = spec.streams.umask};
  payload.script.clear();
}

Revoked::Revoked(const Job& job)
    : runtime_error{"job " + to_text(job.ref()) + " ended as " + std::string{name_of(job.state)} +
                    ": " + job.outcome.value().detail},
      outcome{job.outcome.value()} {}

Allocation::Allocation(Session& session, JobRef job)
    : session_{session}, ref_{job}, guard_{session.daemon().home(), {job}} {}

const Job& Allocation::await(std::optional<Duration> patience) {
  const Deadline worth_telling{unremarkable_wait};
  const Deadline too_late{patience.value_or(Duration{})};
  bool has_told = false;
  for (job_ = session_.call(api::AwaitJob{ref_}).job; job_.state != JobState::running;) {
    if (job_.outcome) throw Revoked{job_};
    const bool is_late = patience && too_late.has_passed();
    if (job_.state == JobState::pending && (is_late || (!has_told && worth_telling.has_passed()))) {
      const auto view = session_.call(api::ShowJob{ref_});
      if (view.job.state == JobState::pending) {
        if (is_late) throw Busy{view.wait.detail};
        session_.tell(notice::JobWaits{job_.id, view.wait.detail});
        has_told = true;
      }
    }
    const auto pause = has_told && !patience ? long_poll : unremarkable_wait / 4;
    job_ = session_.call(api::AwaitJob{ref_, job_.version, pause}).job;
  }
  if (has_told) session_.tell(notice::JobStarts{job_.id});
  return job_;
}

std::optional<Outcome> Allocation::release(const Outcome& result) {
  const auto& attempt = job_.attempts.back();
  auto& daemon = session_.daemon();
  Channel runner{daemon, {{job_.id, attempt.number}}, attempt.shares.front().node};
  std::optional<Outcome> outcome;
  bool is_asking = false;
  bool is_requeued = false;
  const Errand errand{session_};
  const auto take_job = [&](api::Response& response) {
    const auto job = answer_in<api::JobView>(response).job;
    outcome = job.outcome;
    is_requeued = !outcome && job.attempts.at(attempt.number - 1).outcome;
    is_asking = false;
  };

  bool is_told = result.state != JobState::cancelled;
  if (!is_told) {
    daemon.ask(api::Act{ref_, command::Cancel{}}, [&](api::Response&) { is_told = true; });
  } else {
    runner.send(release_for(result));
  }
  std::optional<Deadline> recorded;
  while (!outcome && !(recorded && recorded->has_passed())) {
    // Left to the guard, which cancels it.
    if (is_requeued) return std::nullopt;
    runner.push();
    if (!std::exchange(is_asking, true)) daemon.ask(api::AwaitJob{ref_, {}, long_poll}, take_job);
    session_.turn(recorded ? recorded->remaining() : at_leisure);
    if (!recorded && is_told && runner.has_delivered()) recorded.emplace(recording_time);
    while (const auto caught = session_.signals().next()) {
      if (caught->asks_to_end() && !recorded) return std::nullopt;
    }
  }
  guard_.dismiss();
  return outcome;
}

}  // namespace troupe::tasks
