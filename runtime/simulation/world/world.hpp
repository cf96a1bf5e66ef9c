#pragma once

#include <deque>

#include "runtime/simulation/world/lease.hpp"

namespace troupe::simulation {

/// All the machines of one run, and the loop that lets time pass for them.
class World {
 public:
  using DaemonFactory = std::function<std::unique_ptr<Daemon>(World&, Machine&)>;

  /// The first of `plans` is a controller. Any other shares its store.
  World(Scene& scene, ClusterConfig config, const std::vector<MachinePlan>& plans,
        const DaemonFactory& make_daemon);

  /// Stops early at a violation.
  void run_for(Duration span);
  uint64_t messages_handled() const { return messages_; }

  /// The active one, or the last that was.
  Machine& controller() { return lease_ ? lease_->holder() : machines.front(); }
  const std::vector<Machine*>& controllers() const { return controllers_; }
  Machine& machine(const std::string& name);
  /// The same in each configuration.
  const Timeouts& timeouts() const { return configs.front().timeouts; }

  /// Asks the controller's gateway once. `reply` is called from the agenda.
  void call(const User& user, api::Request request, std::function<void(api::Response)> reply);

  Scene& scene;
  Disk disk;
  /// The one that it starts with, then each that has been sent to the controller.
  std::deque<ClusterConfig> configs;
  std::deque<Machine> machines;

 private:
  /// The time that a message takes, during which other things happen.
  Duration pace_;
  uint64_t messages_ = 0;
  std::vector<Machine*> controllers_;
  std::optional<Lease> lease_;
};

Refusal daemon_is_down();

}  // namespace troupe::simulation
