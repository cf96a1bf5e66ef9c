#pragma once

#include "actors/core/supervisor.hpp"
#include "runtime/posix/home.hpp"

namespace troupe {

/// Examines its machine whenever it is described, which is how `troupe doctor` reaches every
/// daemon. It is the node's if one is given, and else the controller's.
ChildSpec checkup_actor(const Home& home, const std::optional<NodeFacts>& node);

}  // namespace troupe
