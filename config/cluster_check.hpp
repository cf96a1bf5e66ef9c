#pragma once

// The rules that a configuration must keep, whether it comes from a file or over the socket.

#include "protocol/records/cluster_config.hpp"

namespace troupe::config {

/// Encoded. A configuration travels whole, in one frame, to every node.
inline constexpr size_t most_config_bytes = size_t{4} << 20;

/// The way to a value in a cluster file, like {"power", "cloud", "idle"}. Within [[nodes]], a
/// group goes by its place, counted from 1.
using KeyPath = std::vector<std::string>;

struct Fault {
  KeyPath key;
  std::string problem;
};

std::optional<Fault> first_fault(const ClusterConfig& config);
/// The same as a sentence, like "power.cloud.idle: must be at most 36500d".
std::optional<std::string> fault_in(const ClusterConfig& config);

/// The hooks and power programs that are set, each with its path.
std::vector<std::pair<KeyPath, std::string>> programs_of(const ClusterConfig& config);

}  // namespace troupe::config
