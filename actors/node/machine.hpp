#pragma once

#include "protocol/records/link.hpp"

namespace troupe {

/// The controller's belief about one node, as plain state.
class NodeMachine {
 public:
  NodeMachine(NodeRecord record, const Timeouts& timeouts, Instant now);

  void on_hello(const Hello& hello, Instant now);
  void on_heartbeat(const Heartbeat& heartbeat, Instant now);
  void on_session_closed(Instant now);
  /// One heartbeat interval has passed. Silence is counted in these ticks and not read off a clock,
  /// so a controller that was paused blames no node for it.
  void on_tick(Instant now);

  const NodeStatus& status() const { return status_; }
  /// Silent for so long that its jobs are given up.
  bool is_lost() const { return silence_ > timeouts_.lost; }
  std::string loss() const;

 private:
  void derive(Instant now);
  std::string detail() const;

  Timeouts timeouts_;
  NodeStatus status_;
  Duration silence_{};
  bool in_session_ = false;
  bool has_joined_ = false;
  StuckProcesses stuck_;
};

}  // namespace troupe
