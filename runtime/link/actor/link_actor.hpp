#pragma once

#include "actors/core/supervisor.hpp"
#include "runtime/link/transport/listener.hpp"

namespace troupe::link {

/// The controller's end of one connection of a node that has been let in. It ends with it.
ChildSpec link_actor(const std::shared_ptr<Arrival>& arrival, const std::function<bool()>& may_act);

}  // namespace troupe::link
