#pragma once

#include "runtime/store/engine/database.hpp"

namespace troupe::sql {

/// The ids of the jobs that are unfinished or have had an event since some time, and a few more.
///
/// No index says when jobs ended, as it would cost every commit a page. But the events are nearly
/// in the order of time, so the recent ones are those from some sequence number on. Their jobs are
/// found by walking the index of events by job while they lie close together, and once that has
/// cost as much as reading all recent events would, by doing so.
class RecentJobs {
 public:
  RecentJobs(Database& database, Instant since);

  /// The lowest above `id`, which must not fall from call to call.
  std::optional<JobId> next_after(JobId id);

 private:
  static constexpr JobId none = INT64_MAX;

  JobId next_with_event(JobId id);
  std::vector<JobId> read_all_after(JobId id);

  Database& database_;
  uint64_t first_sequence_;
  uint64_t ids_to_walk_;
  std::optional<std::vector<JobId>> all_;
  JobId with_event_ = 0;
  JobId unfinished_ = 0;
};

}  // namespace troupe::sql
