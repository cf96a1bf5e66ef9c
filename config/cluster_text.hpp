#pragma once

#include "protocol/records/cluster_config.hpp"

namespace troupe::config {

/// A cluster file, defaults and all. If `config` has no fault, the file reads back to it exactly.
std::string cluster_file_text(const ClusterConfig& config);

}  // namespace troupe::config
