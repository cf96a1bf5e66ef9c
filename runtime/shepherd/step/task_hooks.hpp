#pragma once

// The hooks that run as a step's user, in its cgroup and on its CPUs.

#include "runtime/shepherd/hooks/watched_program.hpp"
#include "runtime/shepherd/site.hpp"
#include "runtime/shepherd/step/assignment.hpp"

namespace troupe::shepherd {

// Both throw if there can be no process.
WatchedProgram start_task_prolog(const Site& site, const Assignment& assignment, ProcessTree& tree);
WatchedProgram start_task_epilog(const Site& site, const Assignment& assignment, ProcessTree& tree,
                                 const Outcome& outcome);

/// Nothing if the step may go on. It ran as the user, so the node is to blame only if it did not.
std::optional<Outcome> task_prolog_failure(ProgramEnd end, Duration timeout);

}  // namespace troupe::shepherd
