#pragma once

#include "actors/job/machine.hpp"

namespace troupe {

/// Holds a job's machine, in about a tenth of the room while it is stowed. Using it unpacks it.
class StowableMachine {
 public:
  JobMachine& operator*();
  JobMachine* operator->() { return &**this; }
  /// Leaves it stowed.
  JobMachine copy() const;
  /// Does nothing to the few machines that are large and hear much while they wait.
  void stow();

 private:
  std::variant<std::unique_ptr<JobMachine>, std::vector<char>> held_ =
      std::make_unique<JobMachine>();
};

}  // namespace troupe
