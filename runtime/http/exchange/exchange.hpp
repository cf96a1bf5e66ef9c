#pragma once

// What a route sees of HTTP and of the cluster. Each connection has a thread, so routes may block.

#include <functional>
#include <map>
#include <stdexcept>

#include "protocol/records/api.hpp"

namespace troupe::http {

using Fields = std::map<std::string, std::string, std::less<>>;

struct Request {
  std::string method;
  std::string target;  ///< As it was sent.
  Fields query;        ///< Decoded. The values of a repeated name are joined by commas.
  Fields headers;      ///< Their names are in lower case.
  Fields captures;     ///< What stood for each {name} of the route's pattern, decoded.
  std::string body;
};

struct Response {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  Fields headers;
};

/// Ends a route with this status. The service words the body.
struct Failure : std::runtime_error {
  Failure(int status, const std::string& cause) : runtime_error{cause}, status{status} {}
  /// With the status that suits its kind.
  explicit Failure(const Refusal& refusal);
  int status;
  std::optional<RefusalKind> kind;
};

/// One request, and the way to answer it.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual const Request& request() const = 0;
  /// Whom its token stands for.
  virtual const api::Identity& identity() const = 0;
  /// Where clients reach this server, like "http://127.0.0.1:4646", by this request's Host.
  virtual std::string origin() const = 0;

  /// Asks the daemon's gateway as `user`. It tries again while the daemon is briefly unavailable,
  /// where that is safe. A request that lasts long has its token checked again now and then.
  /// Throws Failure.
  virtual api::Response send(const User& user, api::Request request) = 0;

  /// Either this, once, or `begin_stream`.
  virtual void respond(Response response) = 0;
  /// Sends the head and the body so far. The stream ends when the route returns; if it throws, the
  /// connection is cut instead.
  virtual void begin_stream(Response response) = 0;
  /// These two throw, to end the route, once the client has gone or is too slow, or the server
  /// stops.
  virtual void write(std::string_view bytes) = 0;
  virtual void pause(Duration length) = 0;

  template <class Asked>
  typename Asked::Answer call_as(const User& user, Asked asked) {
    auto response = send(user, std::move(asked));
    if (auto* answer = std::get_if<typename Asked::Answer>(&response)) return std::move(*answer);
    const auto* refusal = std::get_if<Refusal>(&response);
    throw refusal != nullptr ? Failure{*refusal} : Failure{502, "the daemon gave a wrong answer"};
  }
  template <class Asked>
  typename Asked::Answer call(Asked asked) {
    return call_as(identity().bearer.user, std::move(asked));
  }
};

struct Route {
  std::string method;
  /// Like "/v1/job/{id*}/plan": {name} is one segment, {name*} one or more. The first route that
  /// matches is taken.
  std::string pattern;
  std::function<void(Exchange&)> serve;
  bool needs_token = true;
};

/// The routes beneath one prefix.
struct Service {
  std::string prefix;
  std::vector<Route> routes;
  std::function<Response(const Failure&)> word_failure;
};

}  // namespace troupe::http
