#include "config/cluster_text.hpp"

#include <algorithm>

#include "config/host_list.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

std::string toml_of(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

std::string toml_of(int64_t number) { return std::to_string(number); }

/// In the largest unit that holds it exactly.
std::string toml_of(Duration duration) {
  using namespace std::chrono_literals;
  constexpr std::array<std::pair<Duration, const char*>, 5> units{
      {{24h, "d"}, {1h, "h"}, {1min, "m"}, {1s, "s"}, {1ms, "ms"}}};
  if (duration == 0s) return toml_of("0s");
  for (const auto& [length, name] : units) {
    if (duration % length == 0s) return toml_of(std::to_string(duration / length) + name);
  }
  const auto decimals = std::to_string((1ms + duration % 1ms).count()).substr(1);
  return toml_of(std::to_string(duration / 1ms) + '.' + decimals + "ms");
}

std::string toml_of(std::vector<std::string> names) {
  for (auto& name : names) name = toml_of(name);
  return '[' + join(names, ", ") + ']';
}

std::string toml_size(int64_t bytes) {
  std::string_view units = "BKMGTP";
  for (; bytes != 0 && bytes % 1024 == 0 && units.size() > 1; units.remove_prefix(1)) bytes /= 1024;
  return toml_of(std::to_string(bytes) + units.front());
}

std::string toml_hosts(std::vector<std::string> names) {
  std::ranges::sort(names, in_host_order);
  return toml_of(compress_host_list(names));
}

/// Of a name's punctuation, only the dot means something to TOML.
std::string toml_key(std::string_view name) {
  return contains(name, '.') ? toml_of(name) : printable(name);
}

std::string toml_line(std::string_view key, const std::string& value) {
  return toml_key(key) + " = " + value + '\n';
}

template <Record Section>
std::string toml_section(const std::string& name, const Section& section) {
  auto text = "\n[" + name + "]\n";
  each_field(section, [&](auto key, const auto& field) { text += toml_line(key, toml_of(field)); });
  return text;
}

std::string toml_group(const NodeGroup& group) {
  auto text = "\n[[nodes]]\n" + toml_line("names", toml_hosts(group.names));
  if (group.cpus) text += toml_line("cpus", toml_of(*group.cpus));
  if (group.memory_bytes) text += toml_line("memory", toml_size(*group.memory_bytes));
  if (group.gpus) text += toml_line("gpus", toml_of(*group.gpus));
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
  return "\n[partitions." + toml_key(name) + "]\n" +
         toml_line("nodes", partition.all_nodes ? toml_of("*") : toml_hosts(partition.nodes)) +
         toml_line("default", partition.is_default ? "true" : "false") +
         toml_line("max_time", limit ? toml_of(*limit) : toml_of("unlimited"));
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
  return text;
}

}  // namespace troupe::config
