#pragma once

#include "runtime/simulation/world/world.hpp"

namespace troupe::simulation {

/// The production actors of the machine's daemon, in an actor system of their own.
std::unique_ptr<Daemon> stage_daemon(World& world, Machine& machine);

}  // namespace troupe::simulation
