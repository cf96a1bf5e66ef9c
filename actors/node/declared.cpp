#include "actors/node/declared.hpp"

#include <algorithm>
#include <set>

#include "protocol/records/text.hpp"

namespace troupe {
namespace {

void apply_group(const NodeGroup& group, bool is_measured, NodeRecord& record) {
  auto& facts = record.facts;
  const auto settle = [&](int64_t& has, int64_t declared, auto as_text) {
    if (!is_measured || has >= declared) return void(has = declared);
    facts.warnings.push_back("it is declared with " + as_text(declared) + " but has " +
                             as_text(has) + ", and offers only that");
  };
  auto& capacity = facts.capacity;
  if (group.cpus) settle(capacity.millicpus, *group.cpus * millis_per_cpu, cpus_text);
  if (group.memory_bytes) {
    settle(capacity.memory_bytes, *group.memory_bytes,
           [](int64_t bytes) { return std::to_string(bytes >> 20) + "M of memory"; });
  }
  if (group.gpus) {
    settle(capacity.counted[std::string{gpu}], *group.gpus,
           [](int64_t count) { return counted(count, "GPU"); });
  }
  if (!group.gpu_types.empty()) facts.gpu_types = group.gpu_types;
  capacity.memory_bytes = std::max<int64_t>(capacity.memory_bytes - group.reserved_memory_bytes, 0);
  for (const auto& feature : group.features) {
    if (std::ranges::count(facts.features, feature) == 0) facts.features.push_back(feature);
  }
  for (const auto& [name, value] : group.attributes) facts.attributes[name] = value;
}

}  // namespace

const NodeGroup* group_of(const std::string& node, const ClusterConfig& config) {
  const auto found = std::ranges::find_if(config.nodes, [&](const NodeGroup& group) {
    return std::ranges::binary_search(group.names, node);
  });
  return found == config.nodes.end() ? nullptr : &*found;
}

Resources declared_size(const std::string& node, const ClusterConfig& config) {
  Resources size;
  const auto* group = group_of(node, config);
  if (group == nullptr) return size;
  size.millicpus = group->cpus.value_or(0) * millis_per_cpu;
  size.memory_bytes = group->memory_bytes.value_or(0);
  if (group->gpus) size.counted.emplace(gpu, *group->gpus);
  return size;
}

std::vector<NodeRecord> known_nodes(std::vector<NodeRecord> stored, const ClusterConfig& config) {
  std::erase_if(stored, [&](const NodeRecord& record) {
    return !record.has_joined && group_of(record.facts.name, config) == nullptr;
  });
  std::set<std::string> names;
  for (const auto& record : stored) names.insert(record.facts.name);
  for (const auto& group : config.nodes) {
    const auto power = group.power.empty() ? Power::on : Power::off;
    for (const auto& name : group.names) {
      if (!names.contains(name)) stored.push_back({.facts{name}, .power = power});
    }
  }
  return stored;
}

NodeStatus amended(const NodeRecord& record, const ClusterConfig& config) {
  const auto& name = record.facts.name;
  NodeStatus status{.record = record, .in_any_partition = config.partitions.empty()};
  if (const auto* group = group_of(name, config)) {
    const bool is_resized =
        record.power != Power::on && record.declared != declared_size(name, config);
    apply_group(*group, record.has_joined && !is_resized, status.record);
    status.pool = group->power;
    status.weight = group->weight;
  }
  for (const auto& [partition_name, partition] : config.partitions) {
    if (partition.all_nodes || std::ranges::binary_search(partition.nodes, name)) {
      status.partitions.push_back(partition_name);
    }
  }
  if (!status.in_any_partition && status.partitions.empty()) {
    status.record.facts.warnings.emplace_back("it is in no partition, so it gets no work");
  }
  return status;
}

}  // namespace troupe
