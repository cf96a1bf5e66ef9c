#pragma once

#include "config/job/request.hpp"

namespace troupe::config {

/// Of a request that has been laid out, but has not got its defaults.
Reading reading_of(const Request& request);

}  // namespace troupe::config
