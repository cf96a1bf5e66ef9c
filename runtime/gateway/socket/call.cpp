#include "runtime/gateway/socket/call.hpp"

#include <atomic>

namespace troupe {

struct Reply::State {
  explicit State(Deliver deliver) : deliver{std::move(deliver)} {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (!answered) deliver(Refusal{RefusalKind::unavailable, "a part of the daemon is restarting"});
  }

  Deliver deliver;
  std::atomic<bool> answered = false;
};

Reply::Reply(Deliver deliver) : state_{std::make_shared<State>(std::move(deliver))} {}

bool Reply::is_given() const { return !state_ || state_->answered; }

void Reply::operator()(const api::Response& response) const {
  if (state_ && !state_->answered.exchange(true)) state_->deliver(response);
}

}  // namespace troupe
