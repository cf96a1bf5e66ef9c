#pragma once

#include "runtime/simulation/plot/fault_kinds.hpp"

namespace troupe::simulation {

/// Strikes the world at random until the storm is over. Each fault ends by itself.
class Faults {
 public:
  Faults(World& world, Duration storm);

  uint64_t count() const { return count_; }
  /// When the last of those so far ends.
  Duration end() const { return end_; }

 private:
  void strike();

  World& world_;
  Duration storm_;
  std::vector<FaultKind> kinds_;
  uint64_t count_ = 0;
  Duration end_{};
};

}  // namespace troupe::simulation
