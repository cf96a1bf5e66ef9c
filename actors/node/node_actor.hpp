#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe {

/// The actor keeps `record` up to date, for its successor to begin with.
ChildSpec node_actor(const std::shared_ptr<NodeRecord>& record);

}  // namespace troupe
