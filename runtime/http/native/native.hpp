#pragma once

#include "runtime/http/exchange/exchange.hpp"

namespace troupe::http {

/// Troupe's own API, beneath /api/v1.
Service native_service();

}  // namespace troupe::http
