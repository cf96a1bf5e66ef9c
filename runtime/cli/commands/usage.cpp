#include <algorithm>
#include <cstdio>

#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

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

std::string with_decimals(double number, int decimals) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%.*f", decimals, number);
  return text.data();
}

std::string usage_table(const std::vector<UsageEntry>& entries, bool is_tree) {
  Table table{{"ACCOUNT", "USER", "SHARES", "SHARE", "USAGE", "FAIR SHARE", "CPU HOURS",
               "GPU HOURS", "DECAYED", "RUNNING", "QUEUED"}};
  const auto percent = [](double fraction) { return with_decimals(fraction * 100, 1) + '%'; };
  for (const auto& entry : entries) {
    const auto top = entries.front().depth;
    const size_t indent = is_tree && entry.depth > top ? entry.depth - top : 0;
    table.add({std::string(indent, ' ') + entry.account.value_or(entry.user ? "-" : "(all)"),
               entry.user.value_or(""), std::to_string(entry.shares), percent(entry.share_fraction),
               percent(entry.usage_fraction),
               entry.fair_share ? with_decimals(*entry.fair_share, 3) : "",
               with_decimals(entry.cpu_hours, 2), with_decimals(entry.gpu_hours, 2),
               with_decimals(entry.decayed_cpu_hours, 2), std::to_string(entry.running_jobs),
               std::to_string(entry.queued_jobs)});
  }
  return table.text();
}

}  // namespace

int commands::usage(const Invocation& call) {
  UsageFilter filter;
  bool json = false;
  Grammar{call}
      .option("-u,--user", "NAME", filter.user, "Only this user, in each of their accounts")
      .option("-A,--account", "NAME", filter.account, "Only this account, and all beneath it")
      .json(json)
      .note(
          "SHARE and USAGE are parts of the parent's. Hours are those booked, busy or not; DECAYED "
          "is CPU hours, halved with each half-life. QUEUED includes RUNNING.")
      .parse();

  const auto entries = usage_entries(client::Client{}.call(api::ShowUsage{}).rows, filter);
  json ? print_json(entries) : print(usage_table(entries, !filter.user));
  if (entries.empty() && !json && (filter.user || filter.account)) {
    say("nothing matches; `troupe usage` lists all users and accounts");
  }
  return 0;
}

}  // namespace troupe::cli
