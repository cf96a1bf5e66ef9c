#pragma once

#include <functional>

#include "protocol/records/api.hpp"

namespace troupe::simulation {

class Socket;

/// One run of a `trouped`, as the world around it sees it. Its actors run only in `step`.
class Daemon {
 public:
  virtual ~Daemon() = default;

  virtual bool has_messages() const = 0;
  virtual void step() = 0;
  /// On the world's clock.
  virtual Duration next_timer() const = 0;
  /// Brings its clock up to the world's, and so fires its timers.
  virtual void catch_up() = 0;

  virtual std::vector<ActorSummary> actors() const = 0;
  virtual void crash(const std::string& path) = 0;

  // Only for a controller.
  /// `reply` is called once, from the agenda. If the daemon dies first, it is unavailable.
  virtual void call(const User& user, api::Request request,
                    std::function<void(api::Response)> reply) = 0;
  virtual void accept(const std::string& node, std::shared_ptr<Socket> socket) = 0;

  /// From then on, nothing that its actors do has any effect.
  bool is_dead = false;
  Duration frozen_until{};
};

}  // namespace troupe::simulation
