#pragma once

#include "runtime/simulation/world/world.hpp"

namespace troupe::simulation {

/// One try at a fault, on a machine and for a time that are drawn for it.
struct Blow {
  World& world;
  Dice& dice;
  Machine& machine;
  Duration span;
  Duration until;
};

/// Tells what it has done; nothing if it does not apply.
using FaultKind = std::string (*)(const Blow&);

/// The more telling kinds come more than once.
std::vector<FaultKind> fault_kinds();
/// Those that make a standby take over, if they last.
std::vector<FaultKind> fail_over_kinds();

}  // namespace troupe::simulation
