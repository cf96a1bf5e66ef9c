#pragma once

#include <string>

#include "runtime/shepherd/site.hpp"
#include "runtime/shepherd/spool/step_file.hpp"

namespace troupe::shepherd {

/// What the launcher knows of a shepherd that ended before its step did.
struct Death {
  std::string detail;
  Ticks pid_held_until = 0;  ///< The last moment at which its pid is known to have been its own.
};

/// The life of a process that the launcher forks in a dead shepherd's place. It kills what is left
/// of the step and records it as lost. The search reads other processes' memory, which can block.
void run_undertaker(Site& site, const StepId& step, const Death& death);

}  // namespace troupe::shepherd
