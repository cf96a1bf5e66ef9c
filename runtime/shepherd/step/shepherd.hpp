#pragma once

#include "runtime/shepherd/site.hpp"
#include "runtime/shepherd/spool/step_file.hpp"
#include "runtime/shepherd/step/assignment.hpp"

namespace troupe::shepherd {

/// The life of a process that the launcher forks for one step: it starts the step's program, obeys
/// its orders and its time limit, ends every descendant, and records the outcome in `file`.
void run_shepherd(Site& site, const StepFile& file, Assignment assignment);

}  // namespace troupe::shepherd
