#pragma once

#include "runtime/daemon/process/flags.hpp"

namespace troupe {

/// Points spdlog's default logger at a rotating file in the home for a daemon in the background,
/// else at stderr. Lines that a full disk cannot take are dropped.
void start_logging(const Flags& flags, const Home& home);

}  // namespace troupe
