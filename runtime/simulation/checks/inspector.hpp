#pragma once

#include "runtime/simulation/checks/runs.hpp"

namespace troupe::simulation {

/// Keeps asking the controller what `troupe why` and `troupe nodes` ask. The answers must be true,
/// and no wait may outlast its deadline, except while a fault excuses that.
class Inspector {
 public:
  Inspector(World& world, const Runs& runs) : world_{world}, runs_{runs} {}

  void begin_rounds();

  /// The latest answers.
  const std::vector<NodeStatus>& nodes() const { return nodes_; }
  std::string wait_of(JobId job) const;

 private:
  /// Since when the inspector has known an attempt to be in a stage.
  struct Sighting {
    Stage stage = Stage::queued;
    Duration at{};
  };

  void inspect_job(const Job& job, const Wait& wait);
  void inspect_attempt(const Job& job, const Attempt& attempt, const Wait& wait);
  void inspect_node(const NodeStatus& status);
  void inspect_power(const NodeStatus& status);
  void object(const std::string& facts);

  World& world_;
  const Runs& runs_;
  std::vector<NodeStatus> nodes_;
  std::map<JobId, std::string> waits_;
  std::map<AttemptId, Sighting> sightings_;
};

}  // namespace troupe::simulation
