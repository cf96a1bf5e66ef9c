#include "runtime/store/engine/recent_jobs.hpp"

#include <algorithm>

#include "runtime/store/engine/attempt_ends.hpp"
#include "runtime/store/engine/decoding.hpp"

namespace troupe::sql {
namespace {

/// An event is stamped before it is written, so it may follow later ones by this much.
constexpr Duration greatest_disorder = std::chrono::minutes{1};
constexpr uint64_t usual_events_per_job = 4;

uint64_t first_sequence_since(Database& database, Instant time) {
  uint64_t low = 1;
  for (uint64_t high = last_sequence_in(database) + 1; low < high;) {
    const auto middle = low + (high - low) / 2;
    auto row = database.query(
        "SELECT job, record FROM events WHERE sequence >= ? ORDER BY sequence LIMIT 1", middle);
    const bool is_earlier =
        row.next() &&
        decode_stored<JobEvent>(database, row.bytes(1), "an event of job", row.number(0)).at +
                greatest_disorder <
            time;
    if (is_earlier) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace

RecentJobs::RecentJobs(Database& database, Instant since)
    : database_{database},
      first_sequence_{first_sequence_since(database, since)},
      ids_to_walk_{(last_sequence_in(database) + 1 - first_sequence_) / usual_events_per_job} {}

std::optional<JobId> RecentJobs::next_after(JobId id) {
  if (id >= none) return std::nullopt;
  if (with_event_ <= id) with_event_ = next_with_event(id);
  if (unfinished_ <= id) {
    unfinished_ = database_
                      .number(
                          "SELECT id FROM jobs INDEXED BY unfinished"
                          " WHERE ended = 0 AND id > ? ORDER BY id LIMIT 1",
                          id)
                      .value_or(none);
  }
  const auto next = std::min(with_event_, unfinished_);
  return next == none ? std::nullopt : std::optional{next};
}

JobId RecentJobs::next_with_event(JobId id) {
  if (!all_) {
    const auto found = database_.number(
        "SELECT job FROM events INDEXED BY events_by_job"
        " WHERE job > ? AND job <= ? AND sequence >= ? ORDER BY job LIMIT 1",
        id, std::min(id + 1 + ids_to_walk_, none), first_sequence_);
    if (found) {
      ids_to_walk_ -= *found - id - 1;
      return *found;
    }
    all_ = read_all_after(id);
  }
  const auto next = std::ranges::upper_bound(*all_, id);
  return next == all_->end() ? none : *next;
}

std::vector<JobId> RecentJobs::read_all_after(JobId id) {
  std::vector<JobId> jobs;
  auto rows = database_.query("SELECT job FROM events NOT INDEXED WHERE sequence >= ? AND job > ?",
                              first_sequence_, id);
  while (rows.next()) {
    if (jobs.empty() || jobs.back() != rows.number(0)) jobs.push_back(rows.number(0));
  }
  std::ranges::sort(jobs);
  return jobs;
}

}  // namespace troupe::sql
