#pragma once

#include "runtime/shepherd/site.hpp"

namespace troupe::shepherd {

/// Serves the daemon on `channel` until that end closes. All signals must be blocked. Throws if it
/// cannot go on; the shepherds do not need it.
void run_launcher(Site& site, int channel);

}  // namespace troupe::shepherd
