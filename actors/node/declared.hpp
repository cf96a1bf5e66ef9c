#pragma once

// What the configuration says of nodes.

#include "protocol/records/cluster_config.hpp"
#include "protocol/records/node.hpp"

namespace troupe {

/// Null if the node is not declared.
const NodeGroup* group_of(const std::string& node, const ClusterConfig& config);

/// Zero for what is not declared.
Resources declared_size(const std::string& node, const ClusterConfig& config);

/// The stored nodes that have ever joined or are declared, then the other declared ones.
std::vector<NodeRecord> known_nodes(std::vector<NodeRecord> stored, const ClusterConfig& config);

/// The part of a node's status that follows from its record and the configuration. A node offers
/// what is declared or what it has, whichever is less; but one that is off and has been declared
/// anew is expected back with the new size.
NodeStatus amended(const NodeRecord& record, const ClusterConfig& config);

}  // namespace troupe
