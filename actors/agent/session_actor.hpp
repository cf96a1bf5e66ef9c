#pragma once

#include "actors/core/supervisor.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {

/// Its state is "open" once the controller has heard its first heartbeat.
ChildSpec session_actor(const NodeFacts& facts, const Address<EntranceHandle>& entrance);

}  // namespace troupe
