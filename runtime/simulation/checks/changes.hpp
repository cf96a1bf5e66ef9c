#pragma once

// What one write has done to a job's attempts. `before` is null for its first record.

#include "protocol/records/job.hpp"

namespace troupe::simulation {

/// The attempt that it has begun, or null.
inline const Attempt* placed_attempt(const Job* before, const Job& after) {
  const auto earlier = before == nullptr ? 0 : before->attempts.size();
  return after.attempts.size() > earlier ? &after.attempts.back() : nullptr;
}

/// The attempt that it has ended, or null.
inline const Attempt* ended_attempt(const Job* before, const Job& after) {
  if (before == nullptr || before->live_attempt() == nullptr) return nullptr;
  const auto& attempt = after.attempts.at(before->attempts.size() - 1);
  return attempt.outcome ? &attempt : nullptr;
}

inline std::string attempt_text(JobId job, const Attempt& attempt) {
  return "attempt " + to_text(AttemptId{job, attempt.number});
}

}  // namespace troupe::simulation
