#pragma once

#include "config/job/option.hpp"

namespace troupe::config {

/// Troupe's own options, for the command line and #TROUPE lines.
OptionTable troupe_options();
/// Those of `troupe update`.
OptionTable update_options();

}  // namespace troupe::config
