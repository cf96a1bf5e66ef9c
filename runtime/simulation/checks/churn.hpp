#pragma once

#include "runtime/simulation/world/world.hpp"

namespace troupe::simulation {

/// A preemption must help the job that it is for. Else its victim is placed and stopped in a loop.
class Churn : public Observer {
 public:
  explicit Churn(Scene& scene) : scene_{scene} {}

  void on_write(const Job* before, const JobWrite& write) override;

 private:
  Scene& scene_;
  /// By the claimant's name, how often each victim has been stopped since it was last placed.
  std::map<std::string, std::map<JobId, unsigned>> preemptions_;
};

}  // namespace troupe::simulation
