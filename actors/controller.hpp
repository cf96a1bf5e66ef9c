#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe {

/// The controller's actors that need nothing but the store, in the order to start them in.
std::vector<ChildSpec> controller_core();

}  // namespace troupe
