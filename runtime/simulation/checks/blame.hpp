#pragma once

#include "runtime/simulation/world/world.hpp"

namespace troupe::simulation {

/// A node's fault costs a job nothing, and a node that fails each launch soon gets no more.
class Blame : public Observer {
 public:
  explicit Blame(World& world) : world_{world} {}

  void on_write(const Job* before, const JobWrite& write) override;
  void on_process_start(const std::string& node, const LaunchSpec& launch) override;

 private:
  void check_trust(const Job& job, const std::string& node);

  World& world_;
  /// By node, the times of the failed launches since its last good one.
  std::map<std::string, std::vector<Duration>> failures_;
};

}  // namespace troupe::simulation
