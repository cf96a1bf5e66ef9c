#pragma once

#include "runtime/http/exchange/exchange.hpp"

namespace troupe::nomad {

/// Nomad's API for batch jobs, under /v1.
http::Service service();

}  // namespace troupe::nomad
