#pragma once

#include "runtime/replay/model/schedule.hpp"

namespace troupe::replay {

/// A schedule in figures. Waits and slowdowns are of the jobs that finished, and unset if none did.
struct Summary {
  std::string policy;
  uint64_t jobs = 0;
  std::optional<double> mean_wait_s;
  std::optional<double> mean_bounded_slowdown;
  std::optional<double> median_wait_s;
  std::optional<double> p95_wait_s;
  std::optional<double> max_wait_s;
  std::optional<double> median_bounded_slowdown;
  std::optional<double> p95_bounded_slowdown;
  std::optional<double> utilisation;  ///< The fraction of CPU time booked during the makespan.
  double makespan_s = 0;              ///< From the first submission to the last end.
  uint64_t preemptions = 0;
  uint64_t cancelled = 0;  ///< By preemption.
  uint64_t refused = 0;
  uint64_t never_started = 0;
  uint64_t skipped = 0;  ///< On reading, so under every policy.
  TROUPE_RECORD(Summary, policy, jobs, mean_wait_s, mean_bounded_slowdown, median_wait_s,
                p95_wait_s, max_wait_s, median_bounded_slowdown, p95_bounded_slowdown, utilisation,
                makespan_s, preemptions, cancelled, refused, never_started, skipped)
};

Summary summary_of(const Schedule& schedule, uint64_t skipped);

struct SummaryColumn {
  std::string heading;
  std::vector<std::string> cells;  ///< One for each summary.
  std::vector<bool> is_best;       ///< Empty if no value is better than another.
};

/// The table that compares them. A count that is 0 for all is left out.
std::vector<SummaryColumn> columns_of(const std::vector<Summary>& summaries);

/// A sentence for each kind of job that the policy did not run.
std::vector<std::string> remarks_on(const Schedule& schedule);

double wait_in_seconds(const Run& run);
/// Time in the system over run time, where a run counts as at least 10 s; at least 1.
double bounded_slowdown(const Run& run);
/// The measure of each run that finished, in ascending order.
std::vector<double> sorted_measures(const Schedule& schedule, double (*measure)(const Run&));

/// Like "28,481".
std::string grouped_digits(uint64_t number);
/// Like "1h 54m".
std::string seconds_text(double seconds);

}  // namespace troupe::replay
