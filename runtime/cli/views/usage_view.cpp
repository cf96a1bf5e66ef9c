#include "runtime/cli/views/usage_view.hpp"

#include <algorithm>

namespace troupe::cli {
namespace {

UsageEntry usage_entry(const UsageRow& row) {
  constexpr double hour = 3600;
  return {.account = row.account.empty() ? std::nullopt : std::optional{row.account},
          .user = row.user,
          .depth = row.depth,
          .shares = row.shares,
          .share_fraction = row.share_fraction,
          .usage_fraction = row.usage_fraction,
          .fair_share = row.fair_share,
          .cpu_hours = row.consumption.cpu_seconds / hour,
          .gpu_hours = row.consumption.gpu_seconds / hour,
          .decayed_cpu_hours = row.consumption.decayed_cpu_seconds / hour,
          .attempts = row.consumption.attempts,
          .running_jobs = row.running_jobs,
          .queued_jobs = row.queued_jobs};
}

}  // namespace

std::vector<UsageEntry> usage_entries(const std::vector<UsageRow>& rows,
                                      const UsageFilter& filter) {
  std::vector<UsageEntry> entries;
  std::vector<const UsageRow*> lineage;  // The accounts from the top down to this row's.
  for (const auto& row : rows) {
    if (!row.user) {
      std::erase_if(lineage, [&](const auto* earlier) { return earlier->depth >= row.depth; });
      if (!row.account.empty()) lineage.push_back(&row);
    }
    const auto is_wanted = [&](const auto* above) { return above->account == filter.account; };
    if (filter.account && std::ranges::none_of(lineage, is_wanted)) continue;
    if (filter.user && row.user != filter.user) continue;
    auto& entry = entries.emplace_back(usage_entry(row));
    if (lineage.size() > 1) entry.parent = lineage[lineage.size() - 2]->account;
  }
  return entries;
}

}  // namespace troupe::cli
