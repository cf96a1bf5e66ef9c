#pragma once

// Which actors a daemon has, and in what order they start.

#include "actors/core/supervisor.hpp"
#include "runtime/daemon/tree/settings.hpp"

namespace troupe {

/// Opens the store and the port, or throws, and sets the context's cluster and configuration.
ChildSpec controller_tree(const DaemonSettings& settings, Context& context);

/// For a standby without a node, which only passes its users' requests on.
ChildSpec relay_tree(const DaemonSettings& settings);

ChildSpec agent_tree(const DaemonSettings& settings, const NodeFacts& node,
                     const ClusterIdentity& cluster);

}  // namespace troupe
