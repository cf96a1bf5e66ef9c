#include <cstdio>

#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/cli/views/usage_view.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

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
