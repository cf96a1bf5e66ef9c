#pragma once

#include "actors/core/supervisor.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "runtime/store/engine/storage.hpp"

namespace troupe {

/// A reader with a thread and a connection of its own; it calls `open` at each start.
ChildSpec reader_actor(const Address<ReaderHandle>& address,
                       std::function<std::shared_ptr<StorageReader>()> open);

}  // namespace troupe
