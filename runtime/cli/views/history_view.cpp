#include "runtime/cli/views/history_view.hpp"

#include <algorithm>

#include "runtime/cli/views/job_view.hpp"

namespace troupe::cli {

WhyView why_of(const api::JobView& view) {
  return {.state = view.job.state,
          .reason = view.wait.reason,
          .detail = detail_of(view),
          .since = view.wait.since.value_or(view.job.since),
          .deadline = view.wait.deadline,
          .expected_start = view.wait.expected_start};
}

EventView event_view(const JobEvent& event) {
  return {event.sequence, event.at, kind_of(event.what), describe(event.what)};
}

uint32_t last_started_attempt(const Job& job) {
  const auto found = std::find_if(job.attempts.rbegin(), job.attempts.rend(),
                                  [](const auto& attempt) { return !attempt.steps.empty(); });
  return found == job.attempts.rend() ? 0 : found->number;
}

}  // namespace troupe::cli
