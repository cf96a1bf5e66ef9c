#pragma once

// The native API is a table of operations. Its routes and its OpenAPI document are made from that.

#include "protocol/records/json.hpp"
#include "runtime/http/native/input.hpp"
#include "runtime/http/native/shape.hpp"

namespace troupe::http {

inline constexpr std::string_view native_prefix = "/api/v1";

struct Signature {
  std::string id;
  std::string method;
  std::string path;  ///< Beneath the prefix.
  std::string summary;
  Parameters query;
  Parameters body;
  Parameters headers;
  bool needs_token = true;
};

struct Operation : Signature {
  std::function<void(Exchange&, const Input&)> serve;
  std::string content_type = "application/json";
  std::optional<Shape> answer;  ///< Of its JSON, or of each event of its stream.
};

using Operations = std::vector<Operation>;

/// One that answers with what `make` returns.
template <class Answer>
Operation answering(Signature signature, Answer (*make)(Exchange&, const Input&)) {
  const auto serve = [make](Exchange& exchange, const Input& input) {
    exchange.respond({.body = to_json(make(exchange, input)) + '\n'});
  };
  return {std::move(signature), serve, "application/json", shape_of<Answer>()};
}

/// The body of every answer from 400 up.
struct Problem {
  std::string error;
  std::string kind;
  TROUPE_RECORD(Problem, error, kind)
};

inline Parameter limit_parameter() {
  return {"limit", Parameter::Takes::count, "the most entries on a page; default and at most 1000"};
}

Operations submit_operations();
Operations job_operations();
Operations log_operations();
Operations event_operations();
Operations node_operations();
Operations actor_operations();
Operations cluster_operations();

std::string openapi_document(const Operations& operations);

}  // namespace troupe::http
