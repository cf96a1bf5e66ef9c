#include <unistd.h>

#include <filesystem>
#include <set>

#include "config/cluster_file.hpp"
#include "config/cluster_text.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/client/client.hpp"
#include "runtime/extensions/library/stamp.hpp"
#include "runtime/posix/trusted_path.hpp"

namespace troupe::cli {
namespace {

struct PartitionCensus {
  uint64_t node_count = 0;
  bool is_default = false;
  std::variant<Duration, std::string> max_time_s = "unlimited";

  // TROUPE_RECORD cannot name a field after a keyword.
  static constexpr std::string_view record_name = "PartitionCensus";
  static constexpr std::array<std::string_view, 3> field_names{"node_count", "default",
                                                               "max_time_s"};
  auto fields() const { return std::tie(node_count, is_default, max_time_s); }
};

/// The nodes that a cluster file names. Those that merely join are not in it.
struct Census {
  uint64_t node_count = 0;
  std::map<std::string, PartitionCensus> partitions;
  TROUPE_RECORD(Census, node_count, partitions)
};

struct Applied {
  std::string config_hash;
  std::string detail;
  TROUPE_RECORD(Applied, config_hash, detail)
};

Census census_of(const ClusterConfig& config) {
  std::set<std::string_view> names;
  for (const auto& group : config.nodes) names.insert(group.names.begin(), group.names.end());
  for (const auto& [name, partition] : config.partitions) {
    names.insert(partition.nodes.begin(), partition.nodes.end());
  }
  Census census{names.size()};
  for (const auto& [name, partition] : config.partitions) {
    auto& entry = census.partitions[name];
    entry.node_count = partition.all_nodes ? names.size() : partition.nodes.size();
    entry.is_default = partition.is_default;
    if (partition.max_time) entry.max_time_s = *partition.max_time;
  }
  return census;
}

std::string partition_table(const ClusterConfig& config) {
  if (config.partitions.empty()) return "";
  Table table{{"PARTITION", "NODES", "DEFAULT", "MAX TIME"}};
  for (const auto& [name, partition] : config.partitions) {
    table.add({name, partition.all_nodes ? "all" : std::to_string(partition.nodes.size()),
               partition.is_default ? "yes" : "no",
               partition.max_time ? to_text(*partition.max_time) : "unlimited"});
  }
  return '\n' + table.text();
}

/// Empty if it could be run, or if this user cannot tell.
std::string_view flaw_of_program(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  const auto status = fs::status(path, unknown);
  if (status.type() == fs::file_type::not_found) {
    return path.find(' ') == std::string::npos
               ? "does not exist on this machine"
               : "does not exist on this machine; a program is a path, without arguments";
  }
  const auto anyone = fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
  const bool runs = fs::is_regular_file(status) && (status.permissions() & anyone) != fs::perms{};
  return unknown || runs ? "" : "is not an executable file on this machine";
}

/// A missing program is only a warning: it may be on the machines that run it.
ClusterConfig read_and_review(const std::string& path) {
  const auto text = read_file(path, config::most_cluster_file_bytes + 1);
  auto config = config::read_cluster_file(path, text);
  config::Warnings warnings;
  for (const auto& [place, program] : config::programs_in_cluster_file(path, text)) {
    const auto flaw = flaw_of_program(program);
    if (!flaw.empty()) warnings.add(place, config::in_quotes(program) + ' ' + std::string{flaw});
    if (const auto exposure = ::geteuid() == 0 ? exposure_of(program) : std::nullopt) {
      warnings.add(place, "a root daemon will not run it, as " + *exposure);
    }
  }
  if (const auto fault = hosting::first_library_fault(config, ::geteuid() == 0)) {
    warnings.add(
        config::place_in_cluster_file(path, text, {"extensions", fault->extension, "library"}),
        printable("a controller on this machine would refuse it: " + fault->problem));
  }
  if (config::trim(text).empty()) {
    warnings.add(config::Place::in_file(path, 1),
                 "the file is empty, so all settings are defaults");
  }
  for (const auto& warning : warnings.take()) complain(warning);
  return config;
}

}  // namespace

int commands::config_check(const Invocation& call) {
  std::string path;
  bool json = false;
  Grammar{call}
      .operand("FILE", path, "A cluster file, in TOML")
      .json(json)
      .note("It needs no daemon.")
      .parse();

  const auto config = read_and_review(path);
  const auto census = census_of(config);
  json ? print_json(census)
       : print(printable(path) + " is valid (configuration " + hash_of(config) + "), and names " +
               counted(census.node_count, "node") + ".\n" + partition_table(config));
  return 0;
}

int commands::config_show(const Invocation& call) {
  bool json = false;
  Grammar{call}.json(json).note("Without --json it is a cluster file, defaults and all.").parse();

  const auto config = client::Client{}.call(api::Ping{}).config;
  json ? print_json(config) : print(config::cluster_file_text(config));
  return 0;
}

int commands::config_apply(const Invocation& call) {
  std::string path;
  bool json = false;
  Grammar{call}
      .operand("FILE", path, "A cluster file, in TOML")
      .json(json)
      .note("For administrators. It replaces the whole configuration; a bad file changes nothing.")
      .parse();

  const auto config = read_and_review(path);
  const Applied applied{hash_of(config), client::Client{}.call(api::ApplyConfig{config}).note};
  if (json) {
    print_json(applied);
  } else {
    print("Configuration " + applied.config_hash + " is in force.\n");
    if (!applied.detail.empty()) say(applied.detail);
  }
  return 0;
}

}  // namespace troupe::cli
