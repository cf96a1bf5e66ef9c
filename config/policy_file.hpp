#pragma once

// The keys of a cluster file that set scheduling policy. Their rules are in policy_check.cpp.

#include "config/toml_values.hpp"
#include "protocol/records/cluster_config.hpp"

namespace troupe::config {

/// Adds the top-level sections, which read into `config`.
void add_policy_sections(std::vector<TomlKey>& keys, ClusterConfig& config, Expansion& expansion);

/// Adds the keys that a QOS and a partition have in common, which read into `service`.
void add_service_keys(std::vector<TomlKey>& keys, ServiceClass& service);

}  // namespace troupe::config
