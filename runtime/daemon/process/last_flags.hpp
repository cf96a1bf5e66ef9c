#pragma once

#include "runtime/daemon/process/flags.hpp"

namespace troupe {

/// What `remember_flags` last wrote, or the defaults. Throws if it cannot be read.
Flags last_flags(const Home& home);

}  // namespace troupe
