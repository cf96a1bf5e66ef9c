#pragma once

#include "actors/node/health.hpp"
#include "actors/node/power.hpp"
#include "protocol/records/api.hpp"

namespace troupe {

/// The controller's belief about one node, as plain state: its liveness and the operator's intent
/// here, its power and health in machines of their own. After any inputs, call `settle`.
///
/// Its clock moves only by `advance`, which its actor never calls with more time than it meant to
/// sleep. So a controller that was paused blames no node for that.
class NodeMachine {
 public:
  /// `first_serial` must differ from those that an earlier machine of the node has used.
  NodeMachine(NodeRecord record, std::shared_ptr<const ClusterConfig> config, uint64_t first_serial,
              Instant now);

  void advance(Duration elapsed) { clock_ += elapsed; }
  void on_config(std::shared_ptr<const ClusterConfig> config);
  void on_hello(const Hello& hello);
  void on_heartbeat(const Heartbeat& heartbeat);
  void on_session_closed() { in_session_ = false; }
  void on_occupancy(const Occupancy& occupancy);
  void on_power(const PowerProgress& progress);
  Result<api::Done> on_command(const node_command::Any& command, Instant now);
  void on_order(const Order& order) { health_.on_order(order, *config_, clock_); }
  std::optional<order::Any> on_report(const StepReport& report) {
    return health_.on_report(report, *config_, clock_);
  }

  /// Makes the transitions that are due, and derives the status. Gives a probe to launch.
  std::optional<AttemptId> settle(Instant now);
  /// How long until it must be settled again; at most a heartbeat's interval.
  Duration time_to_next_step(Instant now) const;

  const NodeRecord& record() const { return record_; }
  const NodeStatus& status() const { return status_; }
  const std::shared_ptr<const ClusterConfig>& config() const { return config_; }
  /// Changes whenever the node opens or closes for work.
  uint64_t serial() const { return serial_; }
  /// Whether a report has changed its health since it was last settled.
  bool is_unsettled() const { return health_.cause() != record_.quarantine_cause; }
  std::optional<PowerWish> power_wish() const;

  /// Silent for so long that its jobs are given up.
  bool is_lost() const { return is_revoked_ || silence() > config_->timeouts.lost; }
  /// Why the node's jobs must leave it, if they must.
  std::optional<std::string> eviction() const;

 private:
  Duration silence() const { return clock_ - heard_at_; }
  bool is_heard() const { return in_session_ && silence() <= config_->timeouts.unresponsive; }
  bool is_vacant() const { return !status_.schedulable && occupancy_ && occupancy_->idle; }
  std::optional<PowerView> power_view() const;
  void amend();
  void derive(Instant now);
  std::string liveness_detail() const;
  std::string detail() const;

  NodeRecord record_;
  std::shared_ptr<const ClusterConfig> config_;
  NodeStatus status_;
  std::vector<std::string> lasting_warnings_;
  uint64_t serial_;
  uint64_t first_serial_;
  std::optional<Occupancy> occupancy_;  ///< For the present serial.

  Duration clock_{};
  Duration heard_at_{};
  bool was_heard_ = false;  ///< Since this machine began.
  bool in_session_ = false;
  bool is_leaving_ = false;
  bool is_revoked_ = false;
  bool is_past_drain_deadline_ = false;

  PowerMachine power_;
  HealthMachine health_;
};

}  // namespace troupe
