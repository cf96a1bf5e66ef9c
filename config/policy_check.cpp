#include "config/policy_check.hpp"

#include <algorithm>

#include "config/diagnostic.hpp"
#include "config/limit_keys.hpp"
#include "config/scan.hpp"
#include "config/setting.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

constexpr int64_t most_backfill_reservations = 1000;
constexpr int64_t largest_policy_count = 1'000'000'000;
constexpr int64_t largest_memory_limit = int64_t{1} << 60;
constexpr size_t deepest_account = 32;
/// Of one kind. The scheduler follows their chains for each job.
constexpr size_t most_preempting_classes = 1000;
/// Well within what a clock of nanoseconds can count.
constexpr Instant end_of_calendar = std::chrono::sys_days{std::chrono::year{2200} / 1 / 1};

/// The names that each name points to. All are among the keys.
using NameGraph = std::map<std::string_view, std::vector<std::string_view>>;

/// Like {a, b, a}, or empty. It keeps its own stack, as a chain can be very long.
std::vector<std::string_view> circle_in(NameGraph unexplored) {
  std::vector<std::string_view> path;
  std::map<std::string_view, size_t> place_on_path;
  for (const auto& start : unexplored) {
    path = {start.first};
    place_on_path = {{start.first, 0}};
    while (!path.empty()) {
      auto& ways = unexplored.at(path.back());
      if (ways.empty()) {
        place_on_path.erase(path.back());
        path.pop_back();
        continue;
      }
      path.push_back(ways.back());
      ways.pop_back();
      const auto [earlier, is_new] = place_on_path.emplace(path.back(), path.size() - 1);
      if (!is_new) return {path.begin() + static_cast<ptrdiff_t>(earlier->second), path.end()};
    }
  }
  return {};
}

void refuse_circles(const Setting& family, std::string_view key, NameGraph graph) {
  constexpr size_t most_named = 8;
  const auto circle = circle_in(std::move(graph));
  if (circle.empty()) return;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(circle.size(), most_named); ++i) {
    names.push_back(in_quotes(circle[i]));
  }
  if (circle.size() > most_named) names.emplace_back("...");
  (family / circle.front() / key)
      .refuse("goes in a circle, " + join(names, " -> ") + "; remove one link");
}

/// Of a user, account, QOS or reservation. Commas part such names in lists.
void check_label(const Setting& at, std::string_view name) {
  if (name.empty()) at.refuse("a name must not be empty");
  at.check_text(name, longest_word);
  if (contains(name, ',')) at.refuse(in_quotes(name) + " is not one name: it has a comma");
}

void check_user_list(const Setting& at, const std::vector<std::string>& users) {
  for (const auto& user : users) {
    check_label(at, user);
    if (user == any_user) at.refuse("'*' is no wildcard here; name each user");
  }
}

/// Without [accounts], an account is only a label, and the result is null.
const Account* check_account_name(const Setting& at, const std::string& name,
                                  const ClusterConfig& config) {
  check_label(at, name);
  if (config.accounts.empty()) return nullptr;
  return &at.entry_named(name, config.accounts, "account", "accounts");
}

void check_limits(const Setting& at, const Limits& limits) {
  for (const auto& key : limit_keys) {
    const auto& value = limits.*key.field;
    if (!value) continue;
    key.is_size ? (at / key.name).check_memory(*value, largest_memory_limit)
                : (at / key.name).check_count(*value, 0, largest_policy_count);
  }
  if (limits.max_time) (at / "max_time").check_duration(*limits.max_time);
}

void check_priority(const Setting& at, const PriorityPolicy& priority) {
  (at / "age").check_count(priority.age, 0, largest_policy_count);
  (at / "max_age").check_duration(priority.max_age);
  (at / "fair_share").check_count(priority.fair_share, 0, largest_policy_count);
  (at / "half_life").check_duration(priority.half_life);
}

void check_account_depth(const Setting& at, const Account& account, const ClusterConfig& config) {
  size_t depth = 1;
  for (const auto* up = &account; !up->parent.empty(); up = &config.accounts.at(up->parent)) {
    if (++depth <= deepest_account) continue;
    at.refuse("accounts can be nested at most " + std::to_string(deepest_account) + " deep");
  }
}

void check_accounts(const Setting& at, const ClusterConfig& config) {
  NameGraph parents;
  for (const auto& [name, account] : config.accounts) {
    const auto here = at / name;
    check_label(here, name);
    (here / "shares").check_count(account.shares, 1, largest_policy_count);
    check_user_list(here / "users", account.users);
    check_limits(here, account.limits);
    auto& above = parents[name];
    if (account.parent.empty()) continue;
    check_account_name(here / "parent", account.parent, config);
    above.emplace_back(account.parent);
  }
  refuse_circles(at, "parent", std::move(parents));
  for (const auto& [name, account] : config.accounts) {
    check_account_depth(at / name / "parent", account, config);
  }
}

void check_user(const Setting& at, const UserPolicy& user, const ClusterConfig& config) {
  const auto& name = at.key.back();
  check_label(at, name);
  (at / "shares").check_count(user.shares, 1, largest_policy_count);
  check_limits(at, user.limits);
  if (user.account.empty()) return;
  const auto* account = check_account_name(at / "account", user.account, config);
  if (account == nullptr || account->users.empty()) return;
  if (std::ranges::find(account->users, name) != account->users.end()) return;
  (at / "account")
      .refuse(name == any_user ? in_quotes(user.account) +
                                     " admits only its `users`; name one that is open to all"
                               : in_quotes(name) + " may not use " + in_quotes(user.account) +
                                     "; add the name to that account's `users`");
}

/// `classes` are all QOS, or all partitions.
template <class Classes>
void check_service_classes(const Setting& at, const Classes& classes, std::string_view kind) {
  NameGraph preempted;
  size_t preempting = 0;
  for (const auto& [name, entry] : classes) {
    const auto here = at / name;
    const ServiceClass& service = entry.service;
    check_limits(here, service.limits);
    check_limits(here / "per_user", service.per_user);
    if (service.grace) (here / "grace").check_duration(*service.grace, Duration::zero());
    const auto preempts = here / "preempts";
    if (!service.preempts.empty() && ++preempting > most_preempting_classes) {
      preempts.refuse("at most " + std::to_string(most_preempting_classes) + " may have this key");
    }
    for (const auto& other : service.preempts) {
      preempts.entry_named(other, classes, kind, at.key.back());
    }
    preempted[name].assign(service.preempts.begin(), service.preempts.end());
  }
  refuse_circles(at, "preempts", std::move(preempted));
}

void check_qos(const Setting& at, const ClusterConfig& config) {
  std::string_view the_default;
  for (const auto& [name, qos] : config.qos) {
    const auto here = at / name;
    check_label(here, name);
    check_user_list(here / "users", qos.users);
    if (!qos.is_default) continue;
    if (!the_default.empty()) {
      (here / "default").refuse(in_quotes(the_default) + " is the default too; keep one");
    }
    the_default = name;
  }
  check_service_classes(at, config.qos, "QOS");
}

void check_partition_policies(const Setting& at, const ClusterConfig& config) {
  for (const auto& [name, partition] : config.partitions) {
    if (!partition.service.limits.max_time) continue;
    (at / name / "max_time").refuse("belongs to the partition itself, not to its limits");
  }
  check_service_classes(at, config.partitions, "partition");
}

void check_reservation(const Setting& at, const AdvanceReservation& reservation,
                       const ClusterConfig& config) {
  check_label(at, at.key.back());
  (at / "nodes").check_node_choice(reservation.all_nodes, reservation.nodes);
  if (!reservation.all_nodes && reservation.nodes.empty()) {
    (at / "nodes").refuse("must name a node, or be \"*\" for all");
  }
  const auto check_instant = [&](std::string_view key, Instant instant) {
    if (instant >= Instant{} && instant < end_of_calendar) return;
    (at / key).refuse("must be in the years 1970 to 2199");
  };
  check_instant("start", reservation.start);
  check_instant("end", reservation.end);
  if (reservation.end <= reservation.start) {
    (at / "end").refuse("must be after start, which is " + to_text(reservation.start));
  }
  check_user_list(at / "users", reservation.users);
  const auto accounts = at / "accounts";
  for (const auto& name : reservation.accounts) check_account_name(accounts, name, config);
}

}  // namespace

void check_policy(const ClusterConfig& config) {
  const Setting top;
  (top / "scheduling" / "backfill_reservations")
      .check_count(config.scheduling.backfill_reservations, 1, most_backfill_reservations);
  check_priority(top / "priority", config.priority);
  check_accounts(top / "accounts", config);
  // First, so that a fault which others inherit is shown where it is written.
  if (const auto others = config.users.find(any_user); others != config.users.end()) {
    check_user(top / "users" / any_user, others->second, config);
  }
  for (const auto& [name, user] : config.users) check_user(top / "users" / name, user, config);
  check_qos(top / "qos", config);
  check_partition_policies(top / "partitions", config);
  for (const auto& [name, count] : config.licenses) {
    const auto here = top / "licenses" / name;
    here.check_name(name, "-_.+@");
    here.check_count(count, 0, largest_policy_count);
  }
  for (const auto& [name, reservation] : config.reservations) {
    check_reservation(top / "reservations" / name, reservation, config);
  }
}

}  // namespace troupe::config
