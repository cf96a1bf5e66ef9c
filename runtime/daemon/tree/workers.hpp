#pragma once

#include <caf/fwd.hpp>

namespace troupe {

/// Gives the actors `count` threads that share one queue, and a clock whose timeouts are cheap.
void load_workers(caf::actor_system_config& config, unsigned count);

}  // namespace troupe
