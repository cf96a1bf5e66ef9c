#pragma once

#include "runtime/daemon/tree/settings.hpp"
#include "runtime/store/engine/postgres/lease.hpp"

namespace troupe {

/// How this daemon, which holds its home's lock, is known to the other controllers.
postgres::Claimant claimant_for(const DaemonSettings& settings);

}  // namespace troupe
