#include "config/cluster_check.hpp"

#include <algorithm>
#include <set>

#include "config/diagnostic.hpp"
#include "config/gpu_list.hpp"
#include "config/host_list.hpp"
#include "config/policy_check.hpp"
#include "config/setting.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/executors.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

constexpr size_t longest_path = 4095;
constexpr size_t most_extensions = 64;
constexpr size_t longest_setting = size_t{64} << 10;
constexpr Duration longest_deadline = std::chrono::minutes{10};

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

void check_extension(const Setting& at, const ExtensionConfig& extension) {
  const auto& name = at.key.back();
  at.check_name(name);
  if (is_built_in_executor(name) || name == "raw_exec") {
    at.refuse(in_quotes(name) + " is the name of an executor that is built in; choose another");
  }
  if (extension.library.empty()) (at / "library").refuse("is missing; name a shared library");
  check_program(at / "library", extension.library);
  (at / "deadline").check_duration(extension.deadline);
  if (extension.deadline > longest_deadline) {
    (at / "deadline").refuse("must be at most " + to_text(longest_deadline));
  }
  for (const auto& [key, texts] : extension.settings) {
    const auto setting = at / "settings" / key;
    setting.check_text(key, longest_path);
    for (const auto& text : texts) {
      if (!text.empty()) setting.check_text(text, longest_setting);
    }
  }
}

void check_extensions(const Setting& at, const ClusterConfig& config) {
  if (config.extensions.size() > most_extensions) {
    at.refuse("a cluster can have at most " + counted(most_extensions, "extension"));
  }
  for (const auto& [name, extension] : config.extensions) check_extension(at / name, extension);
}

void check_provider(const Setting& at, const PowerPool& pool, const ClusterConfig& config) {
  const auto& extension =
      at.entry_named(pool.provider, config.extensions, "extension", "extensions");
  if (extension.runs_on == RunsOn::nodes) {
    at.refuse(in_quotes(pool.provider) + " runs only on nodes; it must run on the controller");
  }
  if (!pool.resume.empty() || !pool.suspend.empty() || !pool.resume_failed.empty()) {
    at.refuse("a provider does the work of resume, suspend and resume_failed; leave those out");
  }
}

void check_gpus(const Setting& at, const NodeGroup& group) {
  at.check_count(group.gpus.value_or(0), 0, most_node_gpus);
  const auto& types = group.gpu_types;
  if (types.empty()) return;
  if (group.gpus != std::ssize(types) || std::ranges::count(types, "") == group.gpus) {
    at.refuse("must have either no types, or one entry for each GPU and some type among them");
  }
  for (const auto& type : types) {
    if (type.empty() || is_gpu_type(type)) continue;
    at.refuse(in_quotes(type) + " is not a type: use lower-case letters and digits, like a100");
  }
}

void check_group(const Setting& at, const NodeGroup& group) {
  if (group.names.empty()) (at / "names").refuse("is missing; name the nodes, like \"n[1-4]\"");
  (at / "names").check_node_names(group.names);
  (at / "cpus").check_count(group.cpus.value_or(0), 0);
  check_gpus(at / "gpus", group);
  (at / "memory").check_memory(group.memory_bytes.value_or(0));
  (at / "reserved_memory").check_memory(group.reserved_memory_bytes);
  if (group.memory_bytes && group.reserved_memory_bytes > *group.memory_bytes) {
    (at / "reserved_memory")
        .refuse("must not be more than memory, which is " + size_text(*group.memory_bytes));
  }
  for (const auto& feature : group.features) {
    (at / "features").check_name(feature, feature_punctuation);
  }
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
  const auto& pool = (at / "power").entry_named(group.power, config.power, "power pool", "power");
  const auto require = [&](const std::string& key, const std::string& program, const char* deed) {
    if (!program.empty() || !pool.provider.empty()) return;
    Setting{{"power", group.power, key}}.refuse("is not set; name the program that " +
                                                (deed + in_quotes(group.power)));
  };
  require("resume", pool.resume, "boots the nodes of ");
  require("suspend", pool.suspend, "switches off the nodes of ");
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
    (here / "nodes").check_node_choice(partition.all_nodes, partition.nodes);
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
  check_extensions(top / "extensions", config);
  for (const auto& [name, pool] : config.power) {
    check_pool(top / "power" / name, pool);
    if (!pool.provider.empty()) check_provider(top / "power" / name / "provider", pool, config);
  }
  check_groups(top / "nodes", config);
  check_partitions(top / "partitions", config);
  check_policy(config);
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
