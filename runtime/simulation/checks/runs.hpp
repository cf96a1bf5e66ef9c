#pragma once

#include <set>

#include "runtime/simulation/world/world.hpp"

namespace troupe::simulation {

/// Knows which processes have really run, and holds the records to that: no attempt runs twice or
/// unrecorded, none is `running` without a process, and none is given up without cause.
class Runs : public Observer {
 public:
  struct Run {
    std::string node;
    bool is_alive = true;
    bool succeeded = false;
  };

  explicit Runs(World& world) : world_{world} {}

  /// Null if it has never had a process.
  const Run* of(const AttemptId& attempt) const;

  void on_write(const Job* before, const JobWrite& write) override;
  void on_process_start(const std::string& node, const LaunchSpec& launch) override;
  void on_process_end(const AttemptId& attempt, bool succeeded) override;

 private:
  void check_lease(const Job& job, const AttemptId& started);
  void check_loss(const Job& job, const Attempt& attempt);

  World& world_;
  std::map<AttemptId, Run> runs_;
  /// Jobs that have ended. A requeue by hand does not wait for a lease.
  std::set<JobId> once_ended_;
};

}  // namespace troupe::simulation
