#pragma once

#include "runtime/simulation/world/disk.hpp"
#include "runtime/simulation/world/machine.hpp"

namespace troupe::simulation {

/// Which of the controllers that share the store is active, under the rules of the real lease.
class Lease {
 public:
  /// `term` is how long it outlasts its holder's last renewal.
  Lease(Scene& scene, const Disk& disk, std::vector<Machine*> controllers, Duration term);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  /// The last to have taken it, alive or not.
  Machine& holder() const { return *holder_; }

 private:
  void go_round();
  void tend(Machine& controller);
  bool is_free() const;

  Scene& scene_;
  const Disk& disk_;
  std::vector<Machine*> controllers_;
  Duration term_;
  /// How long a controller goes on as if it still had the lease. It may be far longer than a real
  /// one takes to notice, since nothing may rest on that.
  Duration delusion_;
  Machine* holder_;
  /// When each controller's daemon will find that it has to step down, unless it renews first.
  std::map<const Machine*, Duration> steps_down_at_;
  Duration expires_at_{};
};

}  // namespace troupe::simulation
