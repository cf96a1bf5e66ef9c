#pragma once

#include "runtime/shepherd/site.hpp"
#include "runtime/shepherd/spool/step_file.hpp"
#include "runtime/shepherd/step/assignment.hpp"
#include "runtime/shepherd/step/script.hpp"

namespace troupe::shepherd {

/// What a shepherd takes from one element of an array to the next.
struct Belongings {
  ScriptFile script;
  SignalQueue signals{SIGCHLD, SIGTERM, orders_signal};
  bool has_served = false;
};

/// Starts the step's program, obeys its orders and its time limit, ends every descendant, and
/// records the outcome in `file`. False if some outlasted their KILL: the launcher then learns only
/// from the exit of this process that they are gone.
bool keep_step(Site& site, Belongings& belongings, Assignment assignment, StepFile file);

}  // namespace troupe::shepherd
