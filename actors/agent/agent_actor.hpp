#pragma once

#include "actors/core/supervisor.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {

/// A node's side of the cluster: `host` (its hooks and its launcher), then the executors, then the
/// session, which joins at `entrance`. Each restart takes the later ones with it, and so ends in a
/// new session that reconciles.
std::vector<ChildSpec> agent_core(const NodeFacts& facts, const Address<EntranceHandle>& entrance,
                                  std::vector<ChildSpec> host);

/// The supervisor of those, with any of the daemon's own actors before them.
ChildSpec agent_supervisor(const std::string& node, std::vector<ChildSpec> children);

}  // namespace troupe
