#pragma once

// What has happened to a job, and what it waits for. These field names are public.

#include "protocol/records/api.hpp"

namespace troupe::cli {

struct WhyView {
  JobState state = JobState::pending;
  std::optional<WaitReason> reason;
  std::string detail;
  Instant since;
  std::optional<Instant> deadline;
  std::optional<Instant> expected_start;
  TROUPE_RECORD(WhyView, state, reason, detail, since, deadline, expected_start)
};

struct EventView {
  uint64_t sequence = 0;
  Instant at;
  std::string kind;
  std::string detail;
  TROUPE_RECORD(EventView, sequence, at, kind, detail)
};

WhyView why_of(const api::JobView& view);
EventView event_view(const JobEvent& event);

/// The number of the last attempt that has had a process, or 0.
uint32_t last_started_attempt(const Job& job);

}  // namespace troupe::cli
