#pragma once

// Who has used how much of the cluster.

#include <map>

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

/// What a job is charged to, and so which policies apply to it.
struct Association {
  std::string user;
  std::string account;
  std::string qos;
  std::string partition;  ///< Commas separate several.
  TROUPE_RECORD(Association, user, account, qos, partition)
  auto operator<=>(const Association&) const = default;
};

/// Of one user in one account. CPUs and GPUs count while they are booked, busy or not.
struct Consumption {
  uint64_t attempts = 0;
  double cpu_seconds = 0;
  double gpu_seconds = 0;
  double decayed_cpu_seconds = 0;  ///< As of `at`.
  Instant at;
  TROUPE_RECORD(Consumption, attempts, cpu_seconds, gpu_seconds, decayed_cpu_seconds, at)
};

struct UserHistory {
  std::map<std::string, Consumption, std::less<>> by_account;
  std::vector<Duration> last_run_times;  ///< Up to two, the latest last.
  TROUPE_RECORD(UserHistory, by_account, last_run_times)
};

/// The sum of the attempts that have ended.
struct History {
  uint64_t read_to = 0;  ///< The sequence number of the last event that it covers.
  std::map<std::string, UserHistory, std::less<>> users;
  TROUPE_RECORD(History, read_to, users)
};

/// An account, or a user in one, with running jobs included.
struct UsageRow {
  std::string account;  ///< Empty at the top.
  std::optional<std::string> user;
  uint32_t depth = 0;
  uint32_t shares = 1;
  Consumption consumption;  ///< As of now.
  // Among those with the same parent, from 0 to 1.
  double share_fraction = 0;
  double usage_fraction = 0;
  std::optional<double> fair_share;  ///< Of a user: from 0 to 1, the higher the more deserving.
  uint64_t running_jobs = 0;
  uint64_t queued_jobs = 0;  ///< Running ones too.
  TROUPE_RECORD(UsageRow, account, user, depth, shares, consumption, share_fraction, usage_fraction,
                fair_share, running_jobs, queued_jobs)
};

}  // namespace troupe
