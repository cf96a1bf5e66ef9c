#include "config/cluster_check.hpp"

#include <algorithm>
#include <set>

#include "config/diagnostic.hpp"
#include "config/host_list.hpp"
#include "config/scan.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

constexpr Duration shortest_setting = std::chrono::milliseconds{1};
constexpr int64_t largest_count = 1'000'000;
constexpr int64_t most_node_gpus = 4096;
constexpr int64_t most_node_memory = int64_t{1} << 50;
constexpr size_t longest_word = 253;
constexpr size_t longest_path = 4095;

/// A place in the configuration. Each check throws a Fault that names it.
struct Setting {
  KeyPath key;

  Setting operator/(std::string_view name) const {
    auto inner = *this;
    inner.key.emplace_back(name);
    return inner;
  }

  [[noreturn]] void refuse(std::string problem) const { throw Fault{key, std::move(problem)}; }

  void check_count(int64_t count, int64_t least, int64_t most = largest_count) const {
    if (count >= least && count <= most) return;
    refuse("must be from " + std::to_string(least) + " to " + std::to_string(most));
  }

  void check_memory(int64_t bytes) const {
    if (bytes < 0 || bytes > most_node_memory) {
      refuse("must be from 0 to " + size_text(most_node_memory));
    }
  }

  void check_duration(Duration duration, Duration least = shortest_setting) const {
    if (duration < least) refuse("must be at least " + to_text(least));
    if (duration > limits::longest_duration) {
      refuse("must be at most " + to_text(limits::longest_duration));
    }
  }

  /// Names end up in actors' paths, host lists and constraints, which give meaning to punctuation.
  void check_name(std::string_view name, std::string_view punctuation = "-_.") const {
    const auto is_plain = [](char c) { return is_letter(c) || is_digit(c); };
    const auto is_allowed = [&](char c) { return is_plain(c) || contains(punctuation, c); };
    if (!name.empty() && name.size() <= longest_word && is_plain(name.front()) &&
        std::ranges::all_of(name, is_allowed)) {
      return;
    }
    refuse(in_quotes(name) + " is not a name: use up to " + std::to_string(longest_word) +
           " letters, digits and any of '" + std::string{punctuation} +
           "', starting with a letter or digit");
  }

  void check_text(std::string_view text, size_t longest) const {
    if (text.empty()) refuse("must not be empty");
    if (text.size() > longest) refuse("must have at most " + counted(longest, "byte"));
    if (printable(text) != text) refuse(in_quotes(text) + " has characters that do not print");
  }

  void check_node_names(const std::vector<std::string>& names) const {
    for (const auto& name : names) check_name(name);
    if (names.size() > most_hosts) refuse("must have at most " + counted(most_hosts, "node"));
    if (std::ranges::adjacent_find(names, std::greater_equal{}) != names.end()) {
      refuse("must be sorted, and name each node once");
    }
  }
};

void check_timeouts(const Setting& at, const Timeouts& timeouts) {
  each_field(timeouts, [&](auto name, Duration value) { (at / name).check_duration(value); });
  const auto which_is = ", which is " + to_text(timeouts.unresponsive);
  if (timeouts.heartbeat >= timeouts.unresponsive) {
    const std::string longer = timeouts.unresponsive == timeouts.lost ? "lost" : "unresponsive";
    (at / "heartbeat").refuse("must be shorter than " + longer + which_is);
  }
  if (timeouts.lost < timeouts.unresponsive) {
    (at / "lost").refuse("must not be shorter than unresponsive" + which_is);
  }
}

void check_program(const Setting& at, const std::string& path) {
  at.check_text(path, longest_path);
  if (!path.starts_with('/')) at.refuse("expected an absolute path, not " + in_quotes(path));
}

void check_health(const Setting& at, const HealthPolicy& health) {
  (at / "quarantine_after").check_count(health.quarantine_after, 1);
  (at / "retry").check_duration(health.retry);
  (at / "interval").check_duration(health.interval);
}

void check_pool(const Setting& at, const PowerPool& pool) {
  at.check_name(at.key.back());
  (at / "idle").check_duration(pool.idle, Duration::zero());
  (at / "resume_timeout").check_duration(pool.resume_timeout);
  (at / "suspend_timeout").check_duration(pool.suspend_timeout);
  (at / "retry").check_duration(pool.retry);
  (at / "keep_warm").check_count(pool.keep_warm, 0);
  (at / "batch").check_count(pool.batch, 1);
  (at / "resume_rate").check_count(pool.resume_rate, 1);
  (at / "suspend_rate").check_count(pool.suspend_rate, 1);
}

void check_group(const Setting& at, const NodeGroup& group) {
  if (group.names.empty()) (at / "names").refuse("is missing; name the nodes, like \"n[1-4]\"");
  (at / "names").check_node_names(group.names);
  (at / "cpus").check_count(group.cpus.value_or(0), 0);
  (at / "gpus").check_count(group.gpus.value_or(0), 0, most_node_gpus);
  (at / "memory").check_memory(group.memory_bytes.value_or(0));
  (at / "reserved_memory").check_memory(group.reserved_memory_bytes);
  if (group.memory_bytes && group.reserved_memory_bytes > *group.memory_bytes) {
    (at / "reserved_memory")
        .refuse("must not be more than memory, which is " + size_text(*group.memory_bytes));
  }
  for (const auto& feature : group.features) (at / "features").check_name(feature, "-_.:=+");
  for (const auto& [name, value] : group.attributes) {
    const auto attribute = at / "attributes" / name;
    attribute.check_name(name);
    attribute.check_text(value, longest_word);
    if (name == "name" || name == "feature") {
      attribute.refuse("every node has this attribute already; choose another name");
    }
  }
}

void check_power_of(const Setting& at, const NodeGroup& group, const ClusterConfig& config) {
  const auto found = config.power.find(group.power);
  if (found == config.power.end()) {
    std::vector<std::string_view> pools;
    pools.reserve(config.power.size());
    for (const auto& pool : config.power) pools.emplace_back(pool.first);
    const auto guess = nearest(group.power, pools);
    (at / "power")
        .refuse("there is no power pool " + in_quotes(group.power) + "; " +
                (guess.empty() ? "add a [power.NAME] section for it"
                               : "did you mean " + in_quotes(guess) + '?'));
  }
  const auto require = [&](const std::string& key, const std::string& program, const char* deed) {
    if (!program.empty()) return;
    Setting{{"power", group.power, key}}.refuse("is not set; name the program that " +
                                                (deed + in_quotes(group.power)));
  };
  require("resume", found->second.resume, "boots the nodes of ");
  require("suspend", found->second.suspend, "switches off the nodes of ");
}

void check_groups(const Setting& at, const ClusterConfig& config) {
  std::set<std::string_view> declared;
  for (size_t place = 0; const auto& group : config.nodes) {
    const auto here = at / std::to_string(++place);
    check_group(here, group);
    if (!group.power.empty()) check_power_of(here, group, config);
    for (const auto& name : group.names) {
      if (declared.insert(name).second) continue;
      (here / "names").refuse(in_quotes(name) + " is in an earlier [[nodes]] too; keep it in one");
    }
    if (declared.size() > most_hosts) {
      (here / "names").refuse("a cluster can have at most " + counted(most_hosts, "node"));
    }
  }
}

void check_partitions(const Setting& at, const ClusterConfig& config) {
  std::string the_default;
  for (const auto& [name, partition] : config.partitions) {
    const auto here = at / name;
    here.check_name(name);
    (here / "nodes").check_node_names(partition.nodes);
    if (partition.all_nodes && !partition.nodes.empty()) {
      (here / "nodes").refuse("must be either all nodes or a list of them");
    }
    if (partition.max_time) (here / "max_time").check_duration(*partition.max_time);
    if (!partition.is_default) continue;
    if (!the_default.empty()) {
      (here / "default").refuse(in_quotes(the_default) + " is the default too; keep one");
    }
    the_default = name;
  }
  if (the_default.empty() && !config.partitions.empty()) {
    at.refuse("one must take the jobs that name none; give it `default = true`");
  }
}

void check_config(const ClusterConfig& config) {
  const Setting top;
  check_timeouts(top / "timeouts", config.timeouts);
  for (const auto& name : config.access.admins) {
    (top / "access" / "admins").check_text(name, longest_word);
  }
  for (const auto& [key, path] : programs_of(config)) check_program({key}, path);
  check_health(top / "health", config.health);
  for (const auto& [name, pool] : config.power) check_pool(top / "power" / name, pool);
  check_groups(top / "nodes", config);
  check_partitions(top / "partitions", config);
  if (encode(config).size() > most_config_bytes) {
    top.refuse("a configuration can have at most " + size_text(most_config_bytes) +
               ", with its host lists expanded");
  }
}

}  // namespace

std::optional<Fault> first_fault(const ClusterConfig& config) {
  try {
    check_config(config);
    return std::nullopt;
  } catch (const Fault& fault) {
    return fault;
  }
}

std::optional<std::string> fault_in(const ClusterConfig& config) {
  const auto fault = first_fault(config);
  if (!fault) return std::nullopt;
  if (fault->key.empty()) return fault->problem;
  return printable(join(fault->key, ".")) + ": " + fault->problem;
}

std::vector<std::pair<KeyPath, std::string>> programs_of(const ClusterConfig& config) {
  std::vector<std::pair<KeyPath, std::string>> programs;
  const auto add = [&](KeyPath key, const std::string& path) {
    if (!path.empty()) programs.emplace_back(std::move(key), path);
  };
  each_field(config.hooks, [&](std::string_view name, const std::string& path) {
    add({"hooks", std::string{name}}, path);
  });
  for (const auto& [name, pool] : config.power) {
    add({"power", name, "resume"}, pool.resume);
    add({"power", name, "suspend"}, pool.suspend);
    add({"power", name, "resume_failed"}, pool.resume_failed);
  }
  return programs;
}

}  // namespace troupe::config
