#pragma once

#include "config/job/option.hpp"

namespace troupe::config {

/// Troupe's own options, for the command line and #TROUPE lines.
OptionTable troupe_options();

}  // namespace troupe::config
