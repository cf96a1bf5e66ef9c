#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe {

/// The supervisor of the node actors: one for each node that is declared or has ever joined.
ChildSpec nodes_actor();

}  // namespace troupe
