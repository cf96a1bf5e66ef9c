#pragma once

#include "protocol/records/api.hpp"

namespace troupe::cli {

/// An entry of `troupe usage`. These field names are public: scripts rely on them.
struct UsageEntry {
  std::optional<std::string> account;
  std::optional<std::string> parent;  ///< Of the account.
  std::optional<std::string> user;
  uint32_t depth = 0;
  uint32_t shares = 0;
  double share_fraction = 0;
  double usage_fraction = 0;
  std::optional<double> fair_share;
  double cpu_hours = 0;
  double gpu_hours = 0;
  double decayed_cpu_hours = 0;
  uint64_t attempts = 0;
  uint64_t running_jobs = 0;
  uint64_t queued_jobs = 0;
  TROUPE_RECORD(UsageEntry, account, parent, user, depth, shares, share_fraction, usage_fraction,
                fair_share, cpu_hours, gpu_hours, decayed_cpu_hours, attempts, running_jobs,
                queued_jobs)
};

struct UsageFilter {
  std::optional<std::string> user;
  std::optional<std::string> account;  ///< With all beneath it.
};

std::vector<UsageEntry> usage_entries(const std::vector<UsageRow>& rows, const UsageFilter& filter);

}  // namespace troupe::cli
