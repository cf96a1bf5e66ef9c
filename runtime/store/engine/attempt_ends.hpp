#pragma once

#include "protocol/records/site_programs.hpp"
#include "runtime/store/engine/storage.hpp"

namespace troupe {

struct EndPage {
  std::vector<std::pair<uint64_t, HookedAttempt>> ends;  ///< With their events' sequence numbers.
  uint64_t read_to = 0;  ///< Where the next page starts. It stays put only at the end of the log.
};

/// The attempts that ended within the `most_events` events after the sequence number `after`.
EndPage attempt_ends(StorageReader& storage, uint64_t after, size_t most_events);

}  // namespace troupe
