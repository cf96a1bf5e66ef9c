#pragma once

#include "actors/core/supervisor.hpp"
#include "runtime/store/engine/storage.hpp"

namespace troupe {

/// Whether an actor that blocks gets a thread of its own. Under a simulated scheduler none may.
enum class Threading { own_thread, shared };

/// The store actor, which calls `open` at each start.
ChildSpec store_actor(std::function<std::shared_ptr<Storage>()> open, Threading threading);

}  // namespace troupe
