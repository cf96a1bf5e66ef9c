#pragma once

#include <chrono>

#include "protocol/records/time.hpp"

namespace troupe {

/// Not for actors, whose `now` can be simulated.
inline Instant wall_clock() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

}  // namespace troupe
