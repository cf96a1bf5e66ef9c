#pragma once

#include "actors/core/supervisor.hpp"
#include "runtime/host/launcher_process.hpp"

namespace troupe {

/// Stands for the launcher process among the actors: each ends with the other.
ChildSpec launcher_actor(const LauncherSettings& settings);

}  // namespace troupe
