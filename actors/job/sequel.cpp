#include "actors/job/sequel.hpp"

#include <algorithm>
#include <utility>

#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using event::RequeueCause;

bool never_ran(const Attempt& attempt) {
  return attempt.outcome->state == JobState::launch_failed && attempt.outcome->node_at_fault;
}

/// The first refusal costs no time, as another node may be free. A run of them must not spin.
std::optional<Instant> pause_after_refusals(const Job& job, Instant now) {
  const auto refusals = std::find_if_not(job.attempts.rbegin(), job.attempts.rend(), never_ran) -
                        job.attempts.rbegin();
  if (refusals <= 3) return std::nullopt;
  return now + backoff(100ms, static_cast<unsigned>(refusals - 4), 1min);
}

/// The retries that count against the job's allowance.
uint32_t retries_spent(const Job& job, const RetryPace& pace, Instant now) {
  if (!pace.window) return job.retries_used;
  const auto is_recent_failure = [&](const Attempt& attempt) {
    return !attempt.outcome->node_at_fault && *attempt.ended_at > now - *pace.window;
  };
  const auto recent =
      std::count_if(job.attempts.begin(), job.attempts.end() - 1, is_recent_failure);
  return std::min(job.retries_used, static_cast<uint32_t>(recent));
}

Duration retry_delay(Duration first, const RetryPace& pace, uint32_t earlier) {
  const auto longest = std::max(first, pace.longest_delay.value_or(1h));
  if (pace.growth == Growth::doubling) return backoff(first, earlier, longest);
  auto delay = first;
  for (Duration before{}; pace.growth == Growth::fibonacci && earlier > 0 && delay < longest;
       --earlier) {
    before = std::exchange(delay, delay + before);
  }
  return std::min(delay, longest);
}

}  // namespace

event::Any sequel(const Job& job, Instant now, std::optional<Instant> fenced_at) {
  const auto& policies = job.spec.policies;
  auto outcome = job.attempts.back().outcome.value();
  // An allocation may move to other nodes only for as long as its client cannot have had it.
  const bool is_spent = job.spec.executor == allocation_executor &&
                        (!job.attempts.back().steps.empty() || outcome.state == JobState::lost);
  const bool may_run_again = job.attempts.size() < limits::attempts && !is_spent;
  if (job.stop && job.stop->is_preemption) {
    // It may have ended by itself before the stop reached it.
    if (outcome.state == JobState::succeeded) return event::Ended{outcome};
    if (job.stop->then_requeue && may_run_again) {
      return event::Requeued{RequeueCause::preemption, fenced_at};
    }
  } else if (job.stop && job.stop->then_requeue)
    return event::Requeued{RequeueCause::user, fenced_at};
  if (job.stop && job.stop->state == JobState::cancelled) {
    // Whoever was told that it is cancelled can rely on that, even if it just then ended by itself.
    return event::Ended{{.state = job.stop->state,
                         .exit_status = outcome.exit_status,
                         .signal = outcome.signal,
                         .detail = job.stop->detail,
                         .cancelled_by = job.stop->by_uid}};
  }
  if (outcome.state == JobState::succeeded || !may_run_again) {
    return event::Ended{outcome};
  }
  if (never_ran(job.attempts.back())) {
    return event::Requeued{RequeueCause::node_fault, pause_after_refusals(job, now)};
  }
  if (outcome.state == JobState::lost) {
    if (!policies.requeue) return event::Ended{outcome};
    if (job.requeues_used < limits::requeues) {
      return event::Requeued{RequeueCause::node_fault, fenced_at};
    }
    outcome.detail += ", and it has been lost " + counted(job.requeues_used, "time") + " before";
    return event::Ended{outcome};
  }
  const auto pace = policies.retry_pace ? *policies.retry_pace : RetryPace{};
  if (const auto spent = retries_spent(job, pace, now); spent < policies.retries) {
    return event::Requeued{RequeueCause::retry,
                           now + retry_delay(policies.retry_delay, pace, spent)};
  }
  return event::Ended{outcome};
}

}  // namespace troupe
