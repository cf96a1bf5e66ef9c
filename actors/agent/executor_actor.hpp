#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe {

/// The supervisor of a node's executors.
ChildSpec executors_actor(const std::string& node);

}  // namespace troupe
