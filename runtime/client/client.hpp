#pragma once

#include <functional>

#include "runtime/client/connection.hpp"

namespace troupe::client {

/// How long a client keeps trying.
struct Patience {
  /// For one answer, beyond what the request itself asks to wait.
  Duration answer = std::chrono::seconds{30};
  /// From sending a request until giving up on a daemon that hangs up or is unavailable.
  Duration retries = std::chrono::seconds{10};
  /// Called once each time that the daemon, or the controller behind it, goes away.
  std::function<void(const std::string& cause)> on_outage;
};

/// Blocking, typed calls to a daemon, repeated where that is safe. A home that has no daemon at
/// the first call fails at once.
class Client {
 public:
  explicit Client(Home home = home_to_call(), Patience patience = {});

  const Home& home() const { return home_; }
  void set_patience(Patience patience) { patience_ = std::move(patience); }

  /// Throws Refused, NoDaemon or Unanswered. A Submit without a key is given a random one.
  /// Output that is unavailable is tried for only a second, since its node may never return.
  template <class Request>
  typename Request::Answer call(Request request) {
    auto response = respond_to(std::move(request));
    auto* answer = std::get_if<typename Request::Answer>(&response);
    if (answer == nullptr) fail_on_wrong_answer(Request::record_name);
    return std::move(*answer);
  }

  /// Calls `take` with each page of a listing. It may move the entries out.
  template <class Request, class Take>
  void each_page(Request request, Take take) {
    for (;;) {
      auto page = call(request);
      take(page);
      if (!page.next) return;
      request.after = *page.next;
    }
  }

  /// As `call`, for a request of any kind.
  api::Response respond_to(api::Request request);

 private:
  api::Response keep_trying(const api::Request& request);
  api::Response try_once(const api::Request& request);
  void announce_outage(const std::string& cause);
  [[noreturn]] void fail_on_wrong_answer(std::string_view request) const;

  Home home_;
  Patience patience_;
  std::optional<Connection> connection_;
  bool has_connected_ = false;
  bool in_outage_ = false;
};

}  // namespace troupe::client
