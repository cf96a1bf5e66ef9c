#include "runtime/http/native/native.hpp"

#include "protocol/records/json.hpp"

namespace troupe::http {

Service native_service() {
  using Words = std::map<std::string, std::string>;
  const auto health = [](Exchange& exchange) {
    exchange.call(api::Ping{});
    exchange.respond({.body = to_json(Words{{"status", "ok"}})});
  };
  return {"/api/v1", {{"GET", "/api/v1/health", health, false}}, [](const Failure& failure) {
            return Response{failure.status, to_json(Words{{"error", failure.what()}})};
          }};
}

}  // namespace troupe::http
