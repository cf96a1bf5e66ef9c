#pragma once

#include "protocol/records/cluster_config.hpp"

namespace troupe::config {

/// The sections of a cluster file that set scheduling policy.
std::string toml_policy(const ClusterConfig& config);

/// The lines that a QOS and a partition have in common.
std::string toml_service(const ServiceClass& service);

}  // namespace troupe::config
