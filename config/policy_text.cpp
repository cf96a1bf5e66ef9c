#include "config/policy_text.hpp"

#include "config/limit_keys.hpp"
#include "config/toml_text.hpp"

namespace troupe::config {
namespace {

/// The limits that are set, and "unlimited" for those that would otherwise be `inherited`.
std::string toml_limits(const Limits& limits, const Limits& inherited = {},
                        std::string_view prefix = "") {
  std::string text;
  const auto add = [&](std::string_view key, const std::string& value) {
    text.append(prefix) += toml_line(key, value);
  };
  for (const auto& key : limit_keys) {
    if (const auto& value = limits.*key.field) {
      add(key.name, key.is_size ? toml_size(*value) : toml_of(*value));
    } else if (inherited.*key.field) {
      add(key.name, toml_of("unlimited"));
    }
  }
  if (limits.max_time || inherited.max_time) {
    add("max_time", limits.max_time ? toml_of(*limits.max_time) : toml_of("unlimited"));
  }
  return text;
}

std::string toml_names(std::string_view key, const std::vector<std::string>& names) {
  return names.empty() ? "" : toml_line(key, toml_of(names));
}

std::string toml_users(const ClusterConfig& config) {
  const auto found = config.users.find(any_user);
  const auto others = found == config.users.end() ? UserPolicy{} : found->second;
  std::string text;
  for (const auto& [name, user] : config.users) {
    text += toml_heading("users", name) + toml_line("shares", toml_of(user.shares));
    if (!user.account.empty() || !others.account.empty()) {
      text += toml_line("account", toml_of(user.account));
    }
    text += toml_limits(user.limits, others.limits);
  }
  return text;
}

std::string toml_account(const std::string& name, const Account& account) {
  return toml_heading("accounts", name) +
         (account.parent.empty() ? "" : toml_line("parent", toml_of(account.parent))) +
         toml_line("shares", toml_of(account.shares)) + toml_names("users", account.users) +
         toml_limits(account.limits);
}

std::string toml_qos(const std::string& name, const Qos& qos) {
  return toml_heading("qos", name) + toml_line("default", qos.is_default ? "true" : "false") +
         toml_names("users", qos.users) + toml_service(qos.service);
}

std::string toml_reservation(const std::string& name, const AdvanceReservation& reservation) {
  return toml_heading("reservations", name) +
         toml_line("nodes", toml_node_choice(reservation.all_nodes, reservation.nodes)) +
         toml_line("start", toml_of(reservation.start)) +
         toml_line("end", toml_of(reservation.end)) + toml_names("users", reservation.users) +
         toml_names("accounts", reservation.accounts);
}

}  // namespace

std::string toml_service(const ServiceClass& service) {
  return toml_line("priority", toml_of(service.priority)) +
         toml_names("preempts", service.preempts) +
         toml_line("on_preempt", toml_of(service.on_preempt)) +
         (service.grace ? toml_line("grace", toml_of(*service.grace)) : "") +
         toml_limits(service.limits) + toml_limits(service.per_user, {}, "per_user.");
}

std::string toml_policy(const ClusterConfig& config) {
  auto text = toml_section("scheduling", config.scheduling) +
              toml_section("priority", config.priority) + toml_users(config);
  for (const auto& [name, account] : config.accounts) text += toml_account(name, account);
  for (const auto& [name, qos] : config.qos) text += toml_qos(name, qos);
  if (!config.licenses.empty()) text += "\n[licenses]\n";
  for (const auto& [name, count] : config.licenses) text += toml_line(name, toml_of(count));
  for (const auto& [name, reservation] : config.reservations) {
    text += toml_reservation(name, reservation);
  }
  return text;
}

}  // namespace troupe::config
