#pragma once

#include "runtime/simulation/world/world.hpp"

namespace troupe::simulation {

/// Sends requests as `troupe` does: again and again, until the answer is not to try later.
class Client {
 public:
  using Then = std::function<void(const api::Response&)>;

  explicit Client(World& world) : world_{world} {}

  /// `deed` is for the history, like "cancels job 12". `then` may be empty.
  void send(const User& user, const std::string& deed, api::Request request, Then then = {});
  /// Runs `action` later. Until then, the client is not idle.
  void after(Duration delay, std::function<void()> action);
  /// A request that is still unanswered, or empty.
  std::optional<std::string> unfinished() const;

 private:
  struct Errand {
    User user;
    std::string deed;
    api::Request request;
    Then then;
    unsigned tries = 0;
  };

  void try_once(uint64_t number);
  void on_response(uint64_t number, const api::Response& response);

  World& world_;
  std::map<uint64_t, Errand> errands_;
  uint64_t last_number_ = 0;
  size_t postponed_ = 0;
};

inline bool is_refusal(const api::Response& response) {
  return std::holds_alternative<Refusal>(response);
}

inline User administrator() { return {.name = "root"}; }

}  // namespace troupe::simulation
