#pragma once

#include "actors/core/supervisor.hpp"
#include "runtime/store/engine/storage.hpp"

namespace troupe {

/// Whether an actor that blocks gets a thread of its own. Under a simulated scheduler none may.
enum class Threading { own_thread, shared };

/// The store actor, which calls `open` at each start, and purges what is older than `keeps`.
ChildSpec store_actor(std::function<std::shared_ptr<Storage>()> open, Threading threading,
                      std::optional<Duration> keeps = {});

}  // namespace troupe
