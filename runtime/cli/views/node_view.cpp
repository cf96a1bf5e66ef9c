#include "runtime/cli/views/node_view.hpp"

#include <algorithm>

#include "config/gpu_list.hpp"
#include "config/host_list.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/table.hpp"

namespace troupe::cli {
namespace {

/// Its states that are not the usual ones. Silence is usual for a node that is not on.
std::string node_state_text(const NodeView& node) {
  std::vector<std::string> words;
  if (node.power == Power::on || node.liveness == Liveness::responding) {
    words.emplace_back(name_of(node.liveness));
  }
  if (node.power != Power::on) words.emplace_back(name_of(node.power));
  if (node.intent != Intent::open) words.emplace_back(name_of(node.intent));
  if (node.health != Health::ok) words.emplace_back(name_of(node.health));
  return join(words, ",");
}

std::string schedulable_text(const NodeView& node) {
  if (!node.schedulable) return "no";
  return node.power == Power::on ? "yes" : "after a boot";
}

std::string gpus_cell(const NodeView& node) {
  const auto counts = std::to_string(node.booked.gpus) + '/' + std::to_string(node.gpus);
  return counts + (node.gpu_types.empty() ? "" : ' ' + config::gpu_list_text(node.gpu_types));
}

/// Like nodes have like warnings, so each is given once, with a list of its nodes.
std::string warnings_text(const std::vector<NodeStatus>& nodes) {
  std::map<std::string, std::vector<std::string>> nodes_by_warning;
  for (const auto& node : nodes) {
    const auto& facts = node.record.facts;
    for (const auto& warning : facts.warnings) nodes_by_warning[warning].push_back(facts.name);
  }
  std::string text;
  for (const auto& [warning, names] : nodes_by_warning) {
    text += printable(config::compress_host_list(names) + ": " + warning) + '\n';
  }
  return text.empty() ? text : '\n' + text;
}

}  // namespace

NodeView node_view(const NodeStatus& node) {
  const auto& record = node.record;
  const auto& facts = record.facts;
  NodeView view{.name = facts.name,
                .cpus = facts.capacity.millicpus / millis_per_cpu,
                .memory_bytes = facts.capacity.memory_bytes,
                .gpus = facts.capacity.count_of(gpu),
                .gpu_types = facts.gpu_types,
                .features = facts.features,
                .attributes = facts.attributes,
                .partitions = node.partitions,
                .weight = node.weight,
                .booked = {static_cast<double>(node.booked.millicpus) / millis_per_cpu,
                           node.booked.memory_bytes, node.booked.count_of(gpu)},
                .liveness = node.liveness,
                .power = record.power,
                .intent = record.intent,
                .health = record.health,
                .schedulable = node.schedulable,
                .detail = node.detail,
                .since = node.since,
                .deadline = node.deadline,
                .drain_deadline = record.drain_deadline,
                .config_hash = node.config_hash,
                .warnings = facts.warnings};
  if (!node.pool.empty()) view.pool = node.pool;
  if (!record.drain_reason.empty()) view.drain_reason = record.drain_reason;
  return view;
}

std::string node_table(const std::vector<NodeStatus>& nodes) {
  const bool has_partitions =
      std::ranges::any_of(nodes, [](const auto& node) { return !node.partitions.empty(); });
  Table table;
  const auto add = [&](std::vector<std::string> cells) {
    if (!has_partitions) cells.erase(cells.end() - 2);
    table.add(cells);
  };
  add({"NAME", "STATE", "SCHEDULABLE", "CPUS", "MEMORY", "GPUS", "PARTITIONS", "DETAIL"});
  for (const auto& status : nodes) {
    const auto node = node_view(status);
    const auto booked_cpus = cpus_text(status.booked.millicpus);
    add({node.name, node_state_text(node), schedulable_text(node),
         booked_cpus.substr(0, booked_cpus.find(' ')) + '/' + std::to_string(node.cpus),
         size_text(node.booked.memory_bytes) + '/' + size_text(node.memory_bytes), gpus_cell(node),
         node.partitions.empty() ? "-" : join(node.partitions, ","), node.detail});
  }
  return table.text() + warnings_text(nodes);
}

std::string node_page(const NodeStatus& status, Instant now) {
  const auto node = node_view(status);
  Table facts;
  facts.add_fact("Node", node.name);
  facts.add_fact("Schedulable", schedulable_text(node));
  facts.add_fact("Detail", node.detail);
  facts.add_fact("Liveness", std::string{name_of(node.liveness)});
  facts.add_fact("Power", std::string{name_of(node.power)});
  facts.add_fact("Power pool", status.pool);
  facts.add_fact("Intent", std::string{name_of(node.intent)});
  facts.add_fact("Drain reason", status.record.drain_reason);
  if (node.drain_deadline) facts.add_fact("Drain deadline", local_text(*node.drain_deadline, now));
  facts.add_fact("Health", std::string{name_of(node.health)});
  facts.add_fact("Last fault", status.record.quarantine_cause);
  facts.add_fact("Since", local_text(node.since, now));
  if (node.deadline) facts.add_fact("Deadline", local_text(*node.deadline, now));
  if (status.failed_boots > 0) facts.add_fact("Failed boots", std::to_string(status.failed_boots));
  facts.add_fact(status.record.has_joined ? "Has" : "Declared",
                 to_text(status.record.facts.capacity));
  facts.add_fact("GPU types", config::gpu_list_text(node.gpu_types));
  facts.add_fact("Booked", to_text(status.booked));
  facts.add_fact("Partitions", join(node.partitions, ","));
  if (node.weight != 0) facts.add_fact("Weight", std::to_string(node.weight));
  facts.add_fact("Features", join(node.features, ","));
  for (const auto& [name, value] : node.attributes) {
    facts.add_fact("Attribute", join({name, value}, "="));
  }
  facts.add_fact("Configuration", node.config_hash);
  for (const auto& warning : node.warnings) facts.add_fact("Warning", warning);
  return facts.text();
}

}  // namespace troupe::cli
