#include "runtime/simulation/plot/operator.hpp"

#include "config/cluster_text.hpp"
#include "protocol/records/codec.hpp"

namespace troupe::simulation {
namespace {

void resume_node(World& world, Client& client, Machine& machine) {
  client.send(administrator(), "resumes " + machine.name(),
              api::ActOnNode{machine.name(), node_command::Resume{}},
              [&world, &client, &machine](const api::Response& response) {
                machine.trouble_for({});
                // A restart has forgotten a node that was never stored, until it joins again.
                if (is_refusal(response)) {
                  client.after(std::chrono::seconds{5},
                               [&] { resume_node(world, client, machine); });
                }
              });
}

void drain_node(World& world, Client& client, Machine& machine) {
  auto& dice = world.scene.dice;
  node_command::Drain drain{"for a check"};
  if (dice.percent(50)) drain.deadline = dice.seconds(0, 15);
  const auto pause = dice.seconds(1, 40);
  machine.trouble_for(pause);
  client.send(administrator(), "drains " + machine.name(), api::ActOnNode{machine.name(), drain},
              [&world, &client, &machine, pause](const api::Response& response) {
                machine.trouble_for(pause);
                const auto stored = world.disk.nodes.find(machine.name());
                if (!is_refusal(response) &&
                    (stored == world.disk.nodes.end() || stored->second.intent == Intent::open)) {
                  world.scene.violate(Promise::nothing_is_lost,
                                      "the drain of " + machine.name() + " is not on disk");
                }
                client.after(pause, [&] { resume_node(world, client, machine); });
              });
}

void reconfigure(World& world, Client& client) {
  auto& config = world.configs.emplace_back(world.configs.back());
  draw_rules(world.scene.dice, config);
  narrate_config(world.scene, config);
  world.controller().trouble_for({});
  client.send(administrator(), "applies that configuration", api::ApplyConfig{config},
              [&world, &config](const api::Response&) {
                world.controller().trouble_for({});
                if (world.disk.documents.at(std::string{config_document}) == encode(config)) return;
                world.scene.violate(Promise::nothing_is_lost,
                                    "the new configuration is not on disk");
              });
}

}  // namespace

void narrate_config(Scene& scene, const ClusterConfig& config) {
  const auto text = config::cluster_file_text(config);
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    if (end > begin) scene.note("cluster.toml", std::string_view{text}.substr(begin, end - begin));
  }
}

void plan_operations(World& world, Client& client, const Scenario& scenario) {
  auto& dice = world.scene.dice;
  const auto some_time = [&] { return dice.between(Duration{}, scenario.storm); };
  if (dice.percent(50)) client.after(some_time(), [&] { reconfigure(world, client); });
  for (auto& machine : world.machines) {
    if (machine.plan().node && dice.percent(25)) {
      client.after(some_time(), [&] { drain_node(world, client, machine); });
    }
    if (!machine.plan().is_in_pool || !dice.percent(30)) continue;
    client.after(some_time(), [&client, &dice, node = machine.name()] {
      if (dice.percent(50)) {
        client.send(administrator(), "powers up " + node,
                    api::ActOnNode{node, node_command::PowerUp{}});
      } else {
        client.send(administrator(), "powers down " + node,
                    api::ActOnNode{node, node_command::PowerDown{}});
      }
    });
  }
}

}  // namespace troupe::simulation
