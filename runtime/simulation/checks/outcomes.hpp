#pragma once

#include "runtime/simulation/checks/runs.hpp"

namespace troupe::simulation {

/// Whatever claims a success, in a record, to a hook or to a dependent job, has a process behind it
/// that succeeded. And a job's events add up to its record.
class Outcomes : public Observer {
 public:
  Outcomes(World& world, const Runs& runs) : world_{world}, runs_{runs} {}

  /// An ended attempt of which the `job_ended` hook has yet to hear.
  std::optional<AttemptId> untold_end() const;

  void on_write(const Job* before, const JobWrite& write) override;
  void on_hook(Hook hook, const HookedAttempt& about) override;

 private:
  void check_claim(const AttemptId& attempt, const Outcome& outcome, const std::string& claimant);
  void check_success(const Job& job);
  void check_dependencies(const Job& job);
  void check_events(Job record, const JobWrite& write);

  World& world_;
  const Runs& runs_;
  std::set<JobId> once_succeeded_;
  std::set<AttemptId> untold_;
};

}  // namespace troupe::simulation
