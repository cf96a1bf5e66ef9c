#pragma once

#include "runtime/http/exchange/exchange.hpp"

namespace troupe::http {

/// /metrics, for Prometheus.
Service metrics_service();

}  // namespace troupe::http
