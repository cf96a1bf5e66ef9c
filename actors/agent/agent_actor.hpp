#pragma once

#include "actors/core/supervisor.hpp"
#include "protocol/records/node.hpp"

namespace troupe {

/// A node's side of the cluster: the given launcher, then the executors, then the session. Each
/// restart takes the later ones with it, and so ends in a new session that reconciles.
ChildSpec agent_actor(const NodeFacts& facts, ChildSpec launcher);

}  // namespace troupe
