#include "runtime/http/native/native.hpp"

#include "runtime/http/native/operation.hpp"

namespace troupe::http {
namespace {

std::string_view kind_of(const Failure& failure) {
  if (failure.kind) return name_of(*failure.kind);
  switch (failure.status) {
    case 401: return "unauthenticated";
    case 404:
    case 410: return "not_found";
    case 408:
    case 413:
    case 429:
    case 431: return "over_limit";
    case 503:
    case 504: return "unavailable";
    default: return failure.status < 500 ? "invalid" : "internal";
  }
}

Response word_problem(const Failure& failure) {
  return {failure.status, to_json(Problem{failure.what(), std::string{kind_of(failure)}}) + '\n'};
}

Operations all_operations() {
  Operations all;
  for (const auto family : {cluster_operations, submit_operations, job_operations, log_operations,
                            event_operations, node_operations, actor_operations}) {
    const auto operations = family();
    all.insert(all.end(), operations.begin(), operations.end());
  }
  all.push_back({{"show_openapi", "GET", "/openapi.json", "This document"}});
  all.back().serve = [document = openapi_document(all)](Exchange& exchange, const Input&) {
    exchange.respond({.body = document});
  };
  return all;
}

}  // namespace

Service native_service() {
  Service service{std::string{native_prefix}, {}, word_problem};
  for (const auto& operation : all_operations()) {
    const auto serve = [operation](Exchange& exchange) {
      operation.serve(exchange, Input{exchange.request(), operation.query, operation.body});
    };
    service.routes.push_back(
        {operation.method, service.prefix + operation.path, serve, operation.needs_token});
  }
  return service;
}

}  // namespace troupe::http
