#pragma once

#include "protocol/records/cluster_config.hpp"

namespace troupe::config {

/// The part of `first_fault` that is about scheduling policy. Throws Fault.
void check_policy(const ClusterConfig& config);

}  // namespace troupe::config
