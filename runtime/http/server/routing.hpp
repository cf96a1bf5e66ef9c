#pragma once

// From a request's target to its route. Each throws Failure.

#include "runtime/http/exchange/exchange.hpp"

namespace troupe::http {

/// The one whose prefix the target has, or else the first.
const Service& service_for(const std::vector<Service>& services, std::string_view target);

/// Fills in the request's query and captures. HEAD takes the route of GET.
const Route& route_for(const Service& service, Request& request);

/// Those that the target's path has routes for, like "GET, POST".
std::string methods_for(const Service& service, std::string_view target);

}  // namespace troupe::http
