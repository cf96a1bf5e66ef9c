#include <algorithm>

#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

struct Booked {
  double cpus = 0;
  int64_t memory_bytes = 0;
  int64_t gpus = 0;
  TROUPE_RECORD(Booked, cpus, memory_bytes, gpus)
};

struct NodeView {
  std::string name;
  int64_t cpus = 0;
  int64_t memory_bytes = 0;
  int64_t gpus = 0;
  std::vector<std::string> features;
  Booked booked;
  Liveness liveness = Liveness::absent;
  Power power = Power::on;
  Intent intent = Intent::open;
  Health health = Health::ok;
  bool schedulable = false;
  std::string detail;
  Instant since;
  std::string config_hash;
  std::vector<std::string> warnings;
  TROUPE_RECORD(NodeView, name, cpus, memory_bytes, gpus, features, booked, liveness, power, intent,
                health, schedulable, detail, since, config_hash, warnings)
};

NodeView view_of(const NodeStatus& node) {
  const auto& facts = node.record.facts;
  return {.name = facts.name,
          .cpus = facts.capacity.millicpus / millis_per_cpu,
          .memory_bytes = facts.capacity.memory_bytes,
          .gpus = facts.capacity.count_of(gpu),
          .features = facts.features,
          .booked = {static_cast<double>(node.booked.millicpus) / millis_per_cpu,
                     node.booked.memory_bytes, node.booked.count_of(gpu)},
          .liveness = node.liveness,
          .power = node.record.power,
          .intent = node.record.intent,
          .health = node.record.health,
          .schedulable = node.schedulable,
          .detail = node.detail,
          .since = node.since,
          .config_hash = node.config_hash,
          .warnings = facts.warnings};
}

/// Its liveness, and whichever of its other states is not the usual one.
std::string state_text(const NodeView& node) {
  std::vector<std::string> words{std::string{name_of(node.liveness)}};
  if (node.power != Power::on) words.emplace_back(name_of(node.power));
  if (node.intent != Intent::open) words.emplace_back(name_of(node.intent));
  if (node.health != Health::ok) words.emplace_back(name_of(node.health));
  return join(words, ",");
}

std::string table_of(const std::vector<NodeStatus>& nodes) {
  Table table{{"NAME", "STATE", "SCHEDULABLE", "CPUS", "MEMORY", "GPUS", "DETAIL"}};
  std::string warnings;
  for (const auto& status : nodes) {
    const auto node = view_of(status);
    const auto booked_cpus = cpus_text(status.booked.millicpus);
    table.add({node.name, state_text(node), node.schedulable ? "yes" : "no",
               booked_cpus.substr(0, booked_cpus.find(' ')) + '/' + std::to_string(node.cpus),
               size_text(node.booked.memory_bytes) + '/' + size_text(node.memory_bytes),
               std::to_string(node.booked.gpus) + '/' + std::to_string(node.gpus), node.detail});
    for (const auto& warning : node.warnings)
      warnings += printable(node.name + ": " + warning) + '\n';
  }
  return warnings.empty() ? table.text() : table.text() + '\n' + warnings;
}

std::string page_of(const NodeStatus& status) {
  const auto node = view_of(status);
  Table facts;
  facts.add_fact("Node", node.name);
  facts.add_fact("Schedulable", node.schedulable ? "yes" : "no");
  facts.add_fact("Detail", node.detail);
  facts.add_fact("Liveness", std::string{name_of(node.liveness)});
  facts.add_fact("Power", std::string{name_of(node.power)});
  facts.add_fact("Intent", std::string{name_of(node.intent)});
  facts.add_fact("Health", std::string{name_of(node.health)});
  facts.add_fact("Since", local_text(node.since, now()));
  facts.add_fact("Has", to_text(status.record.facts.capacity));
  facts.add_fact("Booked", to_text(status.booked));
  facts.add_fact("Features", join(node.features, ","));
  facts.add_fact("Configuration", node.config_hash);
  for (const auto& warning : node.warnings) facts.add_fact("Warning", warning);
  return facts.text();
}

}  // namespace

int commands::nodes(const Invocation& call) {
  bool json = false;
  Grammar{call}.json(json).note("CPUS, MEMORY and GPUS show what is booked, of all.").parse();

  const auto nodes = client::Client{}.call(api::ListNodes{}).nodes;
  std::vector<NodeView> views(nodes.size());
  std::ranges::transform(nodes, views.begin(), view_of);
  json ? print_json(views) : print(table_of(nodes));
  return 0;
}

int commands::node_show(const Invocation& call) {
  std::string name;
  bool json = false;
  Grammar{call}.operand("NAME", name, "The node").json(json).parse();

  for (const auto& node : client::Client{}.call(api::ListNodes{}).nodes) {
    if (node.record.facts.name != name) continue;
    json ? print_json(view_of(node)) : print(page_of(node));
    return 0;
  }
  throw std::runtime_error{"there is no node '" + name + "'; `troupe nodes` lists them"};
}

}  // namespace troupe::cli
