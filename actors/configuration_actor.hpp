#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe {

/// Stores a new configuration, puts it in force and tells those who act on it.
ChildSpec configuration_actor();

}  // namespace troupe
