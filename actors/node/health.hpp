#pragma once

#include <map>

#include "protocol/records/link.hpp"

namespace troupe {

/// A probe is an attempt of a job that no user can have.
inline constexpr JobId probe_job = 0;

/// Whether a node can be trusted with work, judged by the orders and reports that pass through its
/// actor and by what its heartbeats say. A user's own failure never counts.
class HealthMachine {
 public:
  HealthMachine(const NodeRecord& stored, uint32_t first_probe);

  /// A probe that was under way may have been lost.
  void on_new_session(Duration clock);
  void on_heartbeat(const Heartbeat& heartbeat, Duration clock);
  void on_order(const Order& order, const ClusterConfig& config, Duration clock);
  /// Gives the answer that a probe's report needs.
  std::optional<order::Any> on_report(const StepReport& report, const ClusterConfig& config,
                                      Duration clock);
  /// A node that has been off comes back on probation: its next fault quarantines it again.
  void on_power_off(const HealthPolicy& policy);
  void pardon();

  /// Whether a probe, `probe()`, is to be launched now.
  bool begins_probe(const ClusterConfig& config, Duration clock);
  const AttemptId& probe() const { return probe_; }
  std::optional<Duration> due() const;

  bool is_ok() const { return cause_.empty() && check_fault_.empty() && stuck_.empty(); }
  /// Of a quarantine that only a probe ends.
  const std::string& cause() const { return cause_; }
  std::string detail() const;

 private:
  struct Watched {
    Duration offered_at{};
    bool is_head = true;             ///< This node runs its program, and not only its hooks.
    std::optional<StepPhase> phase;  ///< Unset until the node has reported.
  };

  void count(uint32_t& in_a_row, const std::string& fault, const HealthPolicy& policy,
             Duration clock);
  void fail_probe(const std::string& fault, const HealthPolicy& policy, Duration clock);

  std::string node_;
  std::map<AttemptId, Watched> attempts_;
  Duration heard_at_{};
  uint32_t failed_launches_ = 0;
  uint32_t failed_epilogs_ = 0;

  std::string cause_;
  AttemptId probe_;
  bool is_probing_ = false;
  uint32_t failed_probes_ = 0;
  Duration due_{};  ///< Of the next probe, or the end of this one.

  std::string check_fault_;
  std::vector<std::string> stuck_;
};

}  // namespace troupe
