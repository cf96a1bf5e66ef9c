#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "protocol/records/api.hpp"
#include "runtime/posix/home.hpp"

namespace troupe::test {

/// Listens in a home, and answers as a test tells it to, one connection at a time.
class FakeDaemon {
 public:
  struct HangUp {};
  struct StaySilent {};
  struct RawBytes {
    std::string bytes;
  };
  using Reaction = std::variant<api::Response, HangUp, StaySilent, RawBytes>;
  using Script = std::function<Reaction(const api::Request&)>;

  FakeDaemon(const Home& home, Script script);
  /// Reacts to the requests in turn; the last reaction repeats.
  FakeDaemon(const Home& home, std::vector<Reaction> reactions);
  ~FakeDaemon();

  /// The requests of one kind that have come.
  template <class Request>
  std::vector<Request> received() const {
    const std::lock_guard lock{mutex_};
    std::vector<Request> found;
    for (const auto& request : requests_) {
      if (const auto* one = std::get_if<Request>(&request)) found.push_back(*one);
    }
    return found;
  }

 private:
  bool has_input(const Fd& socket) const;
  void serve(const Fd& connection);

  Script script_;
  Fd listener_;
  Fd stop_;
  mutable std::mutex mutex_;
  std::vector<api::Request> requests_;
  std::thread thread_;
};

}  // namespace troupe::test
