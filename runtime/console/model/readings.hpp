#pragma once

#include <map>

#include "protocol/records/api.hpp"

namespace troupe::console {

/// Something to keep asking the daemon while it is on the screen.
struct Want {
  std::string topic;
  api::Request request;
  /// When it changes, the topic is asked for again at once, and a pending answer is dropped.
  std::string variant;
  Duration every = std::chrono::seconds{1};
};

struct Errand {
  uint64_t ticket = 0;
  api::Request request;
};

/// The latest answer on each topic. A topic has one request under way at most, so whatever is slow
/// or silent is not asked again, and holds up no other.
class Readings {
 public:
  /// The requests that are due. `clock` is a steady one.
  std::vector<Errand> ask_for(std::vector<Want> wants, Duration clock);
  /// For a request that belongs to no topic.
  uint64_t new_ticket() { return ++last_ticket_; }
  /// Gives the topic if the answer is still wanted, and no refusal.
  std::optional<std::string> receive(uint64_t ticket, api::Response response);

  /// It outlasts a later refusal. Null until there is one.
  template <class Answer>
  const Answer* get(std::string_view topic) const {
    const auto found = readings_.find(topic);
    return found == readings_.end() ? nullptr : std::get_if<Answer>(&found->second.answer);
  }
  /// Why that answer is old or missing; empty if all is well.
  std::string problem(std::string_view topic) const;

 private:
  struct Reading {
    api::Response answer;
    std::string refusal;
    std::string variant;
    bool is_asked = false;  ///< Since it took this variant.
    bool is_under_way = false;
    Duration asked_at{};
    Duration answered_at{};
    Duration wanted_at{};
  };

  bool is_due(const Reading& reading, Duration every) const;

  std::map<std::string, Reading, std::less<>> readings_;
  std::map<uint64_t, std::string> topics_by_ticket_;
  uint64_t last_ticket_ = 0;
  Duration clock_{};
};

/// What is always kept up.
namespace topic {
inline constexpr const char* daemon = "daemon";
inline constexpr const char* metrics = "metrics";
inline constexpr const char* nodes = "nodes";
}  // namespace topic

}  // namespace troupe::console
