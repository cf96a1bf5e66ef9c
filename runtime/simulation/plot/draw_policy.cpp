#include <set>

#include "runtime/simulation/plot/scenario.hpp"

namespace troupe::simulation {
namespace {

/// At least one, sorted.
std::vector<std::string> some_nodes(Dice& dice, const Scenario& scenario) {
  std::set<std::string> names;
  while (names.empty() || dice.percent(55)) {
    if (const auto& machine = dice.pick(scenario.machines); machine.node)
      names.insert(machine.name);
  }
  return {names.begin(), names.end()};
}

AdvanceReservation draw_reservation(Dice& dice, const Scenario& scenario) {
  const auto start = genesis + dice.between(Duration{}, scenario.storm * 2 / 3);
  return {false, some_nodes(dice, scenario), start, start + dice.seconds(20, 50)};
}

Limits draw_limits(Dice& dice) {
  Limits limits;
  if (dice.percent(55)) return limits;
  if (dice.percent(40)) limits.running_jobs = dice.between(2, 5);
  if (dice.percent(15)) limits.queued_jobs = dice.between(15, 30);
  if (dice.percent(40)) limits.cpus = largest_job::cpus + dice.between(0, 2);
  if (dice.percent(30))
    limits.memory_bytes = (largest_job::gibibytes + dice.between(0, 2)) * gibibyte;
  if (dice.percent(30)) limits.gpus = largest_job::gpus;
  return limits;
}

/// It may preempt `lower`, unless that is empty.
ServiceClass draw_service(Dice& dice, const std::string& lower) {
  ServiceClass service{dice.one_of({0, 0, 10, 1000}), draw_limits(dice), draw_limits(dice)};
  if (!lower.empty() && dice.percent(70)) service.preempts = {lower};
  service.on_preempt = dice.percent(70) ? OnPreempt::requeue : OnPreempt::cancel;
  if (dice.percent(50)) service.grace = dice.seconds(0, 25);
  return service;
}

}  // namespace

void draw_institutions(Dice& dice, Scenario& scenario) {
  auto& config = scenario.config;
  if (dice.percent(50)) {
    config.partitions["main"].is_default = true;
    auto& express = config.partitions["express"] = {false, some_nodes(dice, scenario)};
    if (dice.percent(50)) express.max_time = std::chrono::seconds{largest_job::seconds};
  }
  if (dice.percent(50)) {
    config.accounts = {
        {"science", {}}, {"physics", {"science"}}, {"biology", {"science"}}, {"arts", {}}};
    config.users["*"].account = "arts";
    config.users["ada"].account = "physics";
  } else if (dice.percent(50)) {
    config.users = {{"*", {}}, {"ada", {}}};
  }
  if (dice.percent(50))
    config.qos = {{"low", {}}, {"normal", {.is_default = true}}, {"urgent", {}}};
  if (dice.percent(50)) config.licenses["solver"] = largest_job::licences;
  if (dice.percent(25)) config.reservations["repairs"] = draw_reservation(dice, scenario);
  if (dice.percent(25)) {
    auto& course = config.reservations["course"] = draw_reservation(dice, scenario);
    for (const auto& user : simulated_users()) course.users.push_back(user.name);
  }
}

void draw_rules(Dice& dice, ClusterConfig& config) {
  config.hooks.prolog = dice.percent(50) ? "/site/prolog" : "";
  config.hooks.epilog = dice.percent(50) ? "/site/epilog" : "";
  config.hooks.health_check = dice.percent(30) ? "/site/health-check" : "";
  config.scheduling = {
      dice.one_of({Backfill::none, Backfill::easy, Backfill::shortest, Backfill::predictive}),
      dice.one_of({1U, 1U, 2U, 10U}), dice.one_of({Packing::pack, Packing::spread})};
  config.priority = {dice.one_of({0, 100}), dice.seconds(30, 600), dice.one_of({0, 1000}),
                     dice.seconds(30, 600)};
  const auto draw_entitlement = [&](auto& entry) {
    entry.shares = dice.between(1, 4);
    entry.limits = draw_limits(dice);
  };
  for (auto& [name, user] : config.users) draw_entitlement(user);
  for (auto& [name, account] : config.accounts) draw_entitlement(account);
  for (auto& [name, partition] : config.partitions) {
    partition.service = draw_service(dice, name == "express" ? "main" : "");
  }
  // The names ascend with their rank.
  for (std::string lower; auto& [name, qos] : config.qos) {
    qos.service = draw_service(dice, lower);
    if (lower.empty() || dice.percent(50)) lower = name;
  }
  for (auto& [name, count] : config.licenses) count = largest_job::licences + dice.between(0, 2);
}

}  // namespace troupe::simulation
