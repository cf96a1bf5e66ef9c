#include "runtime/simulation/plot/scenario.hpp"

namespace troupe::simulation {
namespace {

Timeouts draw_timeouts(Dice& dice) {
  Timeouts timeouts;
  timeouts.heartbeat = dice.seconds(3, 5);
  timeouts.unresponsive = 3 * timeouts.heartbeat;
  timeouts.lost = dice.seconds(35, 60);
  timeouts.start = dice.seconds(5, 20);
  timeouts.hook = dice.seconds(3, 20);
  timeouts.kill = dice.seconds(1, 10);
  return timeouts;
}

PowerPool draw_pool(Dice& dice) {
  return {.resume = "/site/resume",
          .suspend = "/site/suspend",
          .resume_failed = dice.percent(50) ? "/site/resume-failed" : "",
          .idle = dice.seconds(0, 30),
          .resume_timeout = dice.seconds(15, 30),
          .suspend_timeout = dice.seconds(4, 15),
          .retry = dice.seconds(1, 4),
          .keep_warm = dice.one_of({0U, 0U, 1U}),
          .batch = dice.one_of({1U, 2U, 100U}),
          .resume_rate = dice.one_of({20U, 300U}),
          .suspend_rate = dice.one_of({20U, 60U})};
}

NodeFacts draw_node(Dice& dice, const std::string& name) {
  NodeFacts node{name,
                 {dice.one_of({2, 4, 4, 8}) * millis_per_cpu, dice.one_of({4, 8}) * gibibyte}};
  for (int left = dice.one_of({0, 0, 1, 2, 4}); left > 0; --left) {
    node.gpu_types.emplace_back(dice.one_of({"a100", "t4"}));
    ++node.capacity.counted[std::string{gpu}];
  }
  return node;
}

NodeGroup declaration_of(const NodeFacts& node) {
  return {.names = {node.name},
          .cpus = node.capacity.millicpus / millis_per_cpu,
          .memory_bytes = node.capacity.memory_bytes,
          .gpus = node.capacity.count_of(gpu),
          .gpu_types = node.gpu_types};
}

void add_node(Dice& dice, Scenario& scenario, const std::string& name, bool is_in_pool) {
  MachinePlan machine{.name = name,
                      .node = draw_node(dice, name),
                      .is_in_pool = is_in_pool,
                      .returns_empty = is_in_pool && dice.percent(60),
                      .clock_skew = dice.percent(30) ? dice.seconds(-60, 60) : Duration{}};
  if (is_in_pool || dice.percent(80)) {
    auto& group = scenario.config.nodes.emplace_back(declaration_of(*machine.node));
    group.weight = dice.between(0, 2);
    if (is_in_pool) group.power = "cloud";
    if (dice.percent(20)) *group.memory_bytes += 16 << 20;
  }
  scenario.machines.push_back(std::move(machine));
}

}  // namespace

std::vector<User> simulated_users() {
  return {{1001, 1001, "ada"}, {1002, 1002, "bob"}, {1003, 1003, "cyd"}};
}

Scenario draw_scenario(Dice& dice) {
  Scenario scenario{.machines{{.name = "control", .is_controller = true}},
                    .storm = dice.seconds(150, 300)};
  auto& config = scenario.config;
  config.timeouts = draw_timeouts(dice);
  config.health = {dice.one_of({1U, 2U, 3U}), dice.seconds(2, 10), dice.seconds(10, 40)};
  if (dice.percent(60)) config.hooks.job_ended = "/site/job-ended";

  if (dice.percent(25)) {
    scenario.machines.front().node = draw_node(dice, "control");
  } else if (dice.percent(50)) {
    scenario.machines.front().shares_store = true;
    scenario.machines.push_back({.name = "standby", .is_controller = true, .shares_store = true});
  }
  const int pooled = dice.one_of({0, 1, 2, 3});
  const int fixed = dice.between(pooled == 0 ? 1 : 0, 3);
  if (pooled > 0) config.power["cloud"] = draw_pool(dice);
  for (int i = 1; i <= pooled; ++i) add_node(dice, scenario, "cloud" + std::to_string(i), true);
  for (int i = 1; i <= fixed; ++i) add_node(dice, scenario, "node" + std::to_string(i), false);

  draw_institutions(dice, scenario);
  draw_rules(dice, config);
  return scenario;
}

}  // namespace troupe::simulation
