#pragma once

#include <functional>

#include "protocol/records/cluster_config.hpp"

namespace troupe {

/// Reads the file of --config. Throws for a bad one and, as root, for one that names a program
/// which another user could replace. A program that is missing is worth a warning only: nodes may
/// have it.
ClusterConfig load_config_file(const std::string& path,
                               const std::function<void(const std::string&)>& warn);

}  // namespace troupe
