#pragma once

#include <functional>
#include <memory>

#include "protocol/records/api.hpp"

namespace troupe {

/// The way back to whoever asked. Copies share one answer, and any thread may give it. If the last
/// copy goes unanswered, as when an actor crashes, the caller is told to try again.
class Reply {
 public:
  using Deliver = std::function<void(const api::Response&)>;

  Reply() = default;
  explicit Reply(Deliver deliver);

  /// Only the first answer counts.
  void operator()(const api::Response& response) const;
  bool is_given() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// A user's request, from whichever transport vouches for that user.
struct Call {
  static constexpr std::string_view record_name = "Call";

  User user;
  api::Request request;
  Reply reply;
};

}  // namespace troupe
