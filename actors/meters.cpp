#include "actors/meters.hpp"

#include <algorithm>

namespace troupe {
namespace {

std::optional<WaitReason> reason_in(Stage stage) { return enum_named<WaitReason>(name_of(stage)); }

/// Where the stage `running` is, or else the end.
size_t start_of_run(const Attempt& attempt) {
  return std::ranges::find(attempt.stages, Stage::running, &StageStart::stage) -
         attempt.stages.begin();
}

}  // namespace

Meters::Presence Meters::presence_of(const Job& job) {
  if (job.outcome || job.version == 0) return {};
  if (const auto* attempt = job.live_attempt()) {
    const bool is_starting = job.state == JobState::starting;
    return {is_starting ? attempt->began(Stage::dispatch).value_or(job.since) : Instant{}, 1,
            job.state, reason_in(attempt->stages.back().stage)};
  }
  uint64_t jobs = job.is_queued() ? 0 : 1;
  if (job.array) jobs = (job.is_queued() ? job.array->blocked : job.array->unstarted).size();
  if (jobs == 0) return {};
  auto reason = job.not_before ? WaitReason::begin_time : WaitReason::dependency;
  if (job.awaits_dependencies) reason = WaitReason::dependency;
  if (job.held) reason = WaitReason::held;
  return {.jobs = static_cast<uint32_t>(jobs), .reason = reason};
}

void Meters::move(Presence& entered, const Presence& next) {
  if (entered == next) return;
  const std::scoped_lock lock{mutex_};
  if (entered.jobs > 0) unfinished_[{entered.state, entered.reason}] -= entered.jobs;
  if (next.jobs > 0) unfinished_[{next.state, next.reason}] += next.jobs;
  if (entered.state == JobState::starting) starting_.erase(starting_.find(entered.placed_at));
  if (next.state == JobState::starting) starting_.insert(next.placed_at);
  entered = next;
}

void Meters::count(const Job& before, const Job& after) {
  if (before.version == after.version) return;
  const std::scoped_lock lock{mutex_};
  if (before.version == 0) sums_.submitted += after.spec.array ? after.spec.array->size() : 1;
  if (!before.outcome && after.outcome && !after.array) {
    ++sums_.jobs_ended[std::string{name_of(after.state)}];
  }
  if (before.array && after.array->withdrawn.size() > before.array->withdrawn.size()) {
    sums_.jobs_ended[std::string{name_of(JobState::cancelled)}] +=
        after.array->withdrawn.size() - before.array->withdrawn.size();
  }
  const auto* was = before.live_attempt();
  if (was == nullptr) return;
  const auto& attempt = after.attempts[was->number - 1];
  const auto run = start_of_run(attempt);
  if (was->steps.empty() && !attempt.steps.empty()) {
    count_stages(attempt, 0, run);
    const auto started_at = attempt.stages[run].at;
    sums_.start_latency.add(started_at - attempt.began(Stage::dispatch).value_or(started_at));
  }
  if (!attempt.outcome) return;
  count_stages(attempt, attempt.steps.empty() ? 0 : run, attempt.stages.size());
  ++sums_.attempts_ended[std::string{name_of(attempt.outcome->state)}];
  if (attempt.outcome->node_at_fault) ++sums_.node_faults;
}

void Meters::count_stages(const Attempt& attempt, size_t first, size_t last) {
  for (auto i = first; i < last; ++i) {
    const auto& [stage, began] = attempt.stages[i];
    const auto ended =
        i + 1 < attempt.stages.size() ? attempt.stages[i + 1].at : attempt.ended_at.value_or(began);
    sums_.stages[std::string{name_of(stage)}].add(std::max(ended - began, Duration{}));
  }
}

void Meters::count_evaluation(Duration took) {
  const std::scoped_lock lock{mutex_};
  sums_.evaluations.add(took);
}

void Meters::count_commit(Duration took) {
  const std::scoped_lock lock{mutex_};
  sums_.commits.add(took);
}

Metrics Meters::read(Instant now) const {
  const std::scoped_lock lock{mutex_};
  auto metrics = sums_;
  metrics.at = now;
  for (const auto& [key, jobs] : unfinished_) {
    if (jobs > 0) metrics.unfinished.push_back({key.first, key.second, jobs});
  }
  if (!starting_.empty()) {
    metrics.longest_start_seconds = std::max(now - *starting_.begin(), Duration{});
  }
  return metrics;
}

}  // namespace troupe
