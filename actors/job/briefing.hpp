#pragma once

// What nodes and hooks are told of an attempt.

#include "protocol/records/link.hpp"

namespace troupe {

/// For the job's latest attempt.
std::shared_ptr<const LaunchSpec> launch_spec(const Job& job,
                                              std::shared_ptr<const Payload> payload,
                                              const ClusterConfig& config);
order::Brief brief_of(const Job& job);
/// The same, from what a node is sent anyway.
order::Brief brief_of(const LaunchSpec& launch);

/// A launch that does nothing, as the user of the node's daemon.
std::shared_ptr<const LaunchSpec> probe_spec(const AttemptId& probe, const NodeRecord& node,
                                             const ClusterConfig& config);

}  // namespace troupe
