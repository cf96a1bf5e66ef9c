#include "config/policy_file.hpp"

#include "config/limit_keys.hpp"
#include "config/scan.hpp"

namespace troupe::config {
namespace {

using Value = const TomlValue&;
using Keys = std::vector<TomlKey>;

uint32_t count_in(Value value) { return static_cast<uint32_t>(value.integer(1, UINT32_MAX)); }
int32_t points_in(Value value) { return static_cast<int32_t>(value.integer(INT32_MIN, INT32_MAX)); }

std::optional<int64_t> limit_in(Value value, const LimitKey& key) {
  if (lower(trim(value.node.value_or(std::string_view{}))) == "unlimited") return std::nullopt;
  if (key.is_size) return value.size();
  if (value.node.is_integer()) return value.integer();
  value.refuse(R"(expected a whole number, without quotes, or "unlimited")");
}

void add_limit_keys(Keys& keys, Limits& limits) {
  for (const auto& key : limit_keys) {
    keys.push_back({key.name, [&](Value value) { limits.*key.field = limit_in(value, key); }});
  }
  keys.push_back({"max_time", [&](Value value) {
                    const auto limit = value.time_limit();
                    limits.max_time = limit.count() > 0 ? std::optional{limit} : std::nullopt;
                  }});
}

void read_with_limits(Value section, Limits& limits, Keys keys = {}) {
  add_limit_keys(keys, limits);
  read_section(section, keys);
}

void read_scheduling(Value section, SchedulingPolicy& policy) {
  read_section(section,
               {{"backfill", [&](Value value) { policy.backfill = value.choice<Backfill>(); }},
                {"backfill_reservations",
                 [&](Value value) { policy.backfill_reservations = count_in(value); }},
                {"placement", [&](Value value) { policy.placement = value.choice<Packing>(); }}});
}

void read_priority(Value section, PriorityPolicy& policy) {
  read_section(section, {{"age", [&](Value value) { policy.age = points_in(value); }},
                         {"max_age", [&](Value value) { policy.max_age = value.duration(); }},
                         {"fair_share", [&](Value value) { policy.fair_share = points_in(value); }},
                         {"half_life", [&](Value value) { policy.half_life = value.duration(); }}});
}

UserPolicy user_in(Value section, UserPolicy user) {
  read_with_limits(section, user.limits,
                   {{"shares", [&](Value value) { user.shares = count_in(value); }},
                    {"account", [&](Value value) { user.account = value.text(); }}});
  return user;
}

/// A named user starts from what "*" says, wherever that stands in the file.
void read_users(Value family, ClusterConfig& config, Expansion& expansion) {
  const auto sections = family.named_sections();
  UserPolicy others;
  for (const auto& section : sections) {
    if (section.key == any_user) others = user_in(section, {});
  }
  for (const auto& section : sections) {
    auto user = user_in(section, others);
    expansion.add(user.account.size(), section, "users");
    config.users.emplace(section.key, std::move(user));
  }
}

Account account_in(Value section) {
  Account account;
  read_with_limits(section, account.limits,
                   {{"parent", [&](Value value) { account.parent = value.text(); }},
                    {"shares", [&](Value value) { account.shares = count_in(value); }},
                    {"users", [&](Value value) { account.users = value.names(); }}});
  return account;
}

Qos qos_in(Value section) {
  Qos qos;
  Keys keys{{"default", [&](Value value) { qos.is_default = value.boolean(); }},
            {"users", [&](Value value) { qos.users = value.names(); }}};
  add_service_keys(keys, qos.service);
  read_section(section, keys);
  return qos;
}

AdvanceReservation reservation_in(Value section, Expansion& expansion) {
  AdvanceReservation reservation;
  std::optional<Duration> duration;
  const auto& set = *section.node.as_table();
  const auto read_nodes = [&](Value value) {
    expansion.read_node_choice(value, reservation.all_nodes, reservation.nodes);
  };
  const auto read_duration = [&](Value value) {
    if (set.contains("end")) value.refuse("cannot go with end; keep one");
    duration = value.duration();
    if (duration == Duration::zero()) value.refuse("must be more than 0");
  };
  read_section(section, {{"nodes", read_nodes},
                         {"start", [&](Value value) { reservation.start = value.instant(); }},
                         {"end", [&](Value value) { reservation.end = value.instant(); }},
                         {"duration", read_duration},
                         {"users", [&](Value value) { reservation.users = value.names(); }},
                         {"accounts", [&](Value value) { reservation.accounts = value.names(); }}});
  if (!set.contains("start")) section.refuse("has no start; add one like 2031-06-30T08:00:00");
  if (!set.contains("end") && !duration) section.refuse("has no end; add `end` or `duration`");
  if (duration) reservation.end = reservation.start + *duration;
  return reservation;
}

/// The key of the sections [`family`.NAME], each of which `read` makes one of `entries`.
template <class Entries, class Read>
TomlKey family_key(std::string_view family, Entries& entries, Read read) {
  return {family, [&entries, read](Value value) {
            for (const auto& section : value.named_sections()) {
              entries.emplace(section.key, read(section));
            }
          }};
}

}  // namespace

void add_policy_sections(Keys& keys, ClusterConfig& config, Expansion& expansion) {
  const auto read_licenses = [&](Value section) {
    for (const auto& value : section.entries()) config.licenses.emplace(value.key, value.integer());
  };
  keys.insert(keys.end(),
              {{"scheduling", [&](Value value) { read_scheduling(value, config.scheduling); }},
               {"priority", [&](Value value) { read_priority(value, config.priority); }},
               {"users", [&](Value value) { read_users(value, config, expansion); }},
               family_key("accounts", config.accounts, account_in),
               family_key("qos", config.qos, qos_in),
               {"licenses", read_licenses},
               family_key("reservations", config.reservations,
                          [&](Value section) { return reservation_in(section, expansion); })});
}

void add_service_keys(Keys& keys, ServiceClass& service) {
  keys.insert(keys.end(),
              {{"priority", [&](Value value) { service.priority = points_in(value); }},
               {"preempts", [&](Value value) { service.preempts = value.names(); }},
               {"on_preempt", [&](Value value) { service.on_preempt = value.choice<OnPreempt>(); }},
               {"grace", [&](Value value) { service.grace = value.duration(); }},
               {"per_user", [&](Value value) { read_with_limits(value, service.per_user); }}});
  add_limit_keys(keys, service.limits);
}

}  // namespace troupe::config
