#include "config/cluster_file.hpp"

#include <algorithm>
#include <charconv>

#include "config/cluster_check.hpp"
#include "config/policy_file.hpp"
#include "config/toml_values.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

constexpr int heartbeats_until_unresponsive = 3;

using Value = const TomlValue&;

void read(Value value, Duration& field) { field = value.duration(); }
void read(Value value, std::string& field) { field = value.text(); }
void read(Value value, std::vector<std::string>& field) { field = value.names(); }
void read(Value value, uint32_t& field) {
  field = static_cast<uint32_t>(value.integer(0, UINT32_MAX));
}

/// A record's fields are its section's keys.
template <Record Section>
void read(Value section, Section& record) {
  std::vector<TomlKey> keys;
  each_field(record, [&](std::string_view name, auto& field) {
    keys.push_back({name, [&field](Value value) { read(value, field); }});
  });
  read_section(section, keys);
}

/// Keeps heartbeat < unresponsive <= lost, as far as it can without changing what the user set.
void yield_defaults(const toml::table& set, Timeouts& timeouts) {
  auto& heartbeat = timeouts.heartbeat;
  auto& unresponsive = timeouts.unresponsive;
  auto& lost = timeouts.lost;
  if (!set.contains("unresponsive")) {
    unresponsive = std::max(unresponsive, heartbeat * heartbeats_until_unresponsive);
    if (set.contains("lost")) unresponsive = std::min(unresponsive, lost);
  }
  if (!set.contains("heartbeat")) {
    heartbeat = std::min(heartbeat, unresponsive / heartbeats_until_unresponsive);
  }
  if (!set.contains("lost")) lost = std::max(lost, unresponsive);
}

/// The extension gives it a type when it reads it.
std::string setting_text(Value value) {
  if (value.node.is_integer()) return std::to_string(value.integer());
  if (value.node.is_boolean()) return value.boolean() ? "true" : "false";
  if (const auto* real = value.node.as_floating_point()) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), real->get()).ptr};
  }
  return value.text("a text, a number, true or false, or a list of those");
}

void read_settings(Value table, const std::string& prefix, ExtensionConfig& extension) {
  for (const auto& value : table.entries()) {
    const auto key = prefix + std::string{value.key};
    if (value.node.is_table()) {
      read_settings(value, key + '.', extension);
      continue;
    }
    if (extension.settings.contains(key)) value.refuse(in_quotes(key) + " is set twice");
    auto& texts = extension.settings[key];
    for (const auto& item : value.one_or_more()) texts.push_back(setting_text(item));
  }
}

void read_extension(Value section, ExtensionConfig& extension) {
  read_section(section,
               {{"library", [&](Value value) { read(value, extension.library); }},
                {"runs_on", [&](Value value) { extension.runs_on = value.choice<RunsOn>(); }},
                {"deadline", [&](Value value) { read(value, extension.deadline); }},
                {"fallback", [&](Value value) { extension.fallback = value.choice<Fallback>(); }},
                {"settings", [&](Value value) { read_settings(value, "", extension); }}});
}

/// Gives each value its type. The rules that the values must keep are in cluster_check.cpp.
class ClusterReader {
 public:
  ClusterConfig read_all(const toml::table& root) && {
    std::vector<TomlKey> keys{{"timeouts", [&](Value value) { read_timeouts(value); }},
                              {"access", [&](Value value) { read(value, config_.access); }},
                              {"hooks", [&](Value value) { read(value, config_.hooks); }},
                              {"health", [&](Value value) { read(value, config_.health); }},
                              {"nodes", [&](Value value) { read_groups(value); }},
                              {"power", [&](Value value) { read_pools(value); }},
                              {"partitions", [&](Value value) { read_partitions(value); }},
                              {"extensions", [&](Value value) { read_extensions(value); }}};
    add_policy_sections(keys, config_, expansion_);
    read_section({root}, keys);
    return std::move(config_);
  }

 private:
  void read_timeouts(Value section) {
    read(section, config_.timeouts);
    yield_defaults(*section.node.as_table(), config_.timeouts);
  }

  void read_groups(Value groups) {
    if (!groups.node.is_array()) groups.refuse("expected [[nodes]], in double brackets");
    for (const auto& group : *groups.node.as_array()) {
      read_group({group, groups.key}, config_.nodes.emplace_back());
    }
  }

  void read_group(Value section, NodeGroup& group) {
    const auto read_weight = [&](Value value) {
      group.weight = static_cast<int32_t>(value.integer(INT32_MIN, INT32_MAX));
    };
    const auto read_attributes = [&](Value table) {
      if (!table.node.is_table()) table.refuse(R"(expected a table, such as { rack = "r1" })");
      for (const auto& value : table.entries()) group.attributes.emplace(value.key, value.text());
    };
    const auto read_gpus = [&](Value value) {
      auto list = value.gpus();
      for (const auto& type : list.types) expansion_.add(type.size() + 1, value, "lists of GPUs");
      group.gpus = list.count;
      group.gpu_types = std::move(list.types);
    };
    read_section(section, {{"names", [&](Value value) { group.names = expansion_.hosts(value); }},
                           {"cpus", [&](Value value) { group.cpus = value.integer(); }},
                           {"memory", [&](Value value) { group.memory_bytes = value.size(); }},
                           {"gpus", read_gpus},
                           {"reserved_memory",
                            [&](Value value) { group.reserved_memory_bytes = value.size(); }},
                           {"weight", read_weight},
                           {"features", [&](Value value) { group.features = value.names(); }},
                           {"attributes", read_attributes},
                           {"power", [&](Value value) { group.power = value.text(); }}});
  }

  void read_pools(Value pools) {
    for (const auto& pool : pools.named_sections())
      read(pool, config_.power[std::string{pool.key}]);
  }

  void read_extensions(Value extensions) {
    for (const auto& section : extensions.named_sections())
      read_extension(section, config_.extensions[std::string{section.key}]);
  }

  void read_partitions(Value partitions) {
    Partition* first_unmarked = nullptr;
    bool has_default = false;
    for (const auto& section : partitions.named_sections()) {
      auto& partition = config_.partitions[std::string{section.key}];
      read_partition(section, partition);
      has_default = has_default || partition.is_default;
      const bool is_marked = section.node.as_table()->contains("default");
      if (first_unmarked == nullptr && !is_marked) first_unmarked = &partition;
    }
    if (!has_default && first_unmarked != nullptr) first_unmarked->is_default = true;
  }

  void read_partition(Value section, Partition& partition) {
    const auto read_nodes = [&](Value value) {
      expansion_.read_node_choice(value, partition.all_nodes, partition.nodes);
    };
    std::vector<TomlKey> keys{{"nodes", read_nodes}, {"default", [&](Value value) {
                                                        partition.is_default = value.boolean();
                                                      }}};
    add_service_keys(keys, partition.service);
    read_section(section, keys);
    partition.max_time = std::exchange(partition.service.limits.max_time, std::nullopt);
  }

  ClusterConfig config_;
  Expansion expansion_;
};

/// toml++ recurses once for each part of a dotted key, without a limit.
void refuse_deep_keys(const std::string& path, std::string_view text) {
  constexpr int most_parts = 1000;
  for (size_t number = 1; !text.empty(); ++number) {
    const auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    int parts = 1;
    char quote = 0;
    for (const char letter : line) {
      if (letter == '"' || letter == '\'')
        quote = quote == 0 ? letter : quote == letter ? '\0' : quote;
      if (letter == '.' && quote == 0) ++parts;
    }
    if (parts > most_parts) Place::in_file(path, number).refuse("this key has too many parts");
  }
}

toml::table parse_document(const std::string& path, std::string_view text) {
  refuse_deep_keys(path, text);
  try {
    return toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    Place::in_file(path, error.source().begin.line).refuse(printable(error.description()));
  }
}

/// Where `key` is set or, if it is not, the nearest section around it.
Place place_in(const toml::table& root, const KeyPath& key) {
  toml::node_view<const toml::node> found{&root};
  for (const auto& step : key) {
    const auto inner =
        found.is_array() ? found[parse_number<size_t>(step).value_or(0) - 1] : found[step];
    if (!inner) break;
    found = inner;
  }
  return place_of(found.node()->source(), key.empty() ? "" : key.back());
}

}  // namespace

ClusterConfig read_cluster_file(const std::string& path, std::string_view text) {
  if (text.size() > most_cluster_file_bytes) {
    throw InputError{path + " is larger than " + size_text(most_cluster_file_bytes) +
                     "; name a cluster file"};
  }
  const auto root = parse_document(path, text);
  auto config = ClusterReader{}.read_all(root);
  if (const auto fault = first_fault(config)) place_in(root, fault->key).refuse(fault->problem);
  return config;
}

std::vector<std::pair<Place, std::string>> programs_in_cluster_file(const std::string& path,
                                                                    std::string_view text) {
  const auto root = parse_document(path, text);
  std::vector<std::pair<Place, std::string>> programs;
  for (auto& [key, program] : programs_of(ClusterReader{}.read_all(root))) {
    programs.emplace_back(place_in(root, key), std::move(program));
  }
  return programs;
}

Place place_in_cluster_file(const std::string& path, std::string_view text,
                            const std::vector<std::string>& key) {
  return place_in(parse_document(path, text), key);
}

}  // namespace troupe::config
