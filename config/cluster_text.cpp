#include "config/cluster_text.hpp"

#include "config/gpu_list.hpp"
#include "config/policy_text.hpp"
#include "config/toml_text.hpp"

namespace troupe::config {
namespace {

std::string toml_group(const NodeGroup& group) {
  auto text = "\n[[nodes]]\n" + toml_line("names", toml_hosts(group.names));
  if (group.cpus) text += toml_line("cpus", toml_of(*group.cpus));
  if (group.memory_bytes) text += toml_line("memory", toml_size(*group.memory_bytes));
  if (group.gpus) {
    const auto& types = group.gpu_types;
    text += toml_line("gpus", types.empty() ? toml_of(*group.gpus) : toml_of(gpu_list_text(types)));
  }
  if (group.reserved_memory_bytes != 0) {
    text += toml_line("reserved_memory", toml_size(group.reserved_memory_bytes));
  }
  if (group.weight != 0) text += toml_line("weight", toml_of(group.weight));
  if (!group.features.empty()) text += toml_line("features", toml_of(group.features));
  for (const auto& [name, value] : group.attributes) {
    text += "attributes." + toml_line(name, toml_of(value));
  }
  if (!group.power.empty()) text += toml_line("power", toml_of(group.power));
  return text;
}

std::string toml_partition(const std::string& name, const Partition& partition) {
  const auto& limit = partition.max_time;
  return toml_heading("partitions", name) +
         toml_line("nodes", toml_node_choice(partition.all_nodes, partition.nodes)) +
         toml_line("default", partition.is_default ? "true" : "false") +
         toml_line("max_time", limit ? toml_of(*limit) : toml_of("unlimited")) +
         toml_service(partition.service);
}

std::string toml_extension(const std::string& name, const ExtensionConfig& extension) {
  auto text = toml_heading("extensions", name) + toml_line("library", toml_of(extension.library)) +
              toml_line("runs_on", toml_of(extension.runs_on)) +
              toml_line("deadline", toml_of(extension.deadline)) +
              toml_line("fallback", toml_of(extension.fallback));
  for (const auto& [key, texts] : extension.settings) {
    text += "settings." + toml_line(key, texts.size() == 1 ? toml_of(texts[0]) : toml_of(texts));
  }
  return text;
}

}  // namespace

std::string cluster_file_text(const ClusterConfig& config) {
  auto text = "# Configuration " + hash_of(config) + '\n' +
              toml_section("timeouts", config.timeouts) + toml_section("access", config.access) +
              toml_section("hooks", config.hooks) + toml_section("health", config.health);
  for (const auto& group : config.nodes) text += toml_group(group);
  for (const auto& [name, pool] : config.power) {
    text += toml_section("power." + toml_key(name), pool);
  }
  for (const auto& [name, partition] : config.partitions) text += toml_partition(name, partition);
  for (const auto& [name, extension] : config.extensions) text += toml_extension(name, extension);
  return text + toml_policy(config);
}

}  // namespace troupe::config
