#pragma once

#include "runtime/shepherd/site.hpp"
#include "runtime/shepherd/spool/step_file.hpp"
#include "runtime/shepherd/step/assignment.hpp"

namespace troupe::shepherd {

/// The life of a process that the launcher forks for a step: it keeps that one, and then each that
/// comes over `line`.
void run_shepherd(Site& site, Assignment assignment, StepFile file, const Fd& line);

}  // namespace troupe::shepherd
