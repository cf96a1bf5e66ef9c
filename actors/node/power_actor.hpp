#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe {

/// Gives the nodes' wishes to the power provider in batches.
ChildSpec power_actor();

}  // namespace troupe
