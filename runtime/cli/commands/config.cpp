#include "config/cluster_file.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

constexpr size_t most_file_bytes = size_t{16} << 20;

struct PartitionCensus {
  uint64_t node_count = 0;
  TROUPE_RECORD(PartitionCensus, node_count)
};

/// What a cluster file declares. Nodes that merely join are not in it.
struct Census {
  uint64_t node_count = 0;
  std::map<std::string, PartitionCensus> partitions;
  TROUPE_RECORD(Census, node_count, partitions)
};

/// In the largest unit that holds it exactly, so that the file reads back the same.
std::string exact_text(Duration duration) {
  using namespace std::chrono_literals;
  constexpr std::array<std::pair<Duration, const char*>, 4> units{
      {{1h, "h"}, {1min, "m"}, {1s, "s"}, {1ms, "ms"}}};
  for (const auto& [size, name] : units) {
    if (duration % size == 0s) return std::to_string(duration / size) + name;
  }
  return std::to_string(std::chrono::duration<double>{duration}.count()) + 's';
}

std::string toml_of(const ClusterConfig& config) {
  std::string text = "# Configuration " + hash_of(config) + "\n\n[timeouts]\n";
  each_field(config.timeouts, [&](std::string_view name, Duration value) {
    text += std::string{name} + " = \"" + exact_text(value) + "\"\n";
  });
  auto admins = config.access.admins;
  for (auto& name : admins) name = to_json(name);
  return text + "\n[access]\nadmins = [" + join(admins, ", ") + "]\n";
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

  const auto text = read_file(path, most_file_bytes + 1);
  if (text.size() > most_file_bytes) {
    throw std::runtime_error{path + " is larger than " + size_text(most_file_bytes) +
                             "; name a cluster file"};
  }
  const auto config = config::read_cluster_file(path, text);
  json ? print_json(Census{})
       : print(printable(path) + " is valid (configuration " + hash_of(config) + ").\n");
  return 0;
}

int commands::config_show(const Invocation& call) {
  bool json = false;
  Grammar{call}.json(json).note("Without --json it is a cluster file, defaults and all.").parse();

  const auto config = client::Client{}.call(api::Ping{}).config;
  json ? print_json(config) : print(toml_of(config));
  return 0;
}

}  // namespace troupe::cli
