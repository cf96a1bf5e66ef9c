#pragma once

// How the launcher gives a step to a shepherd that has finished another. Each end holds one side of
// a socket, the shepherd's *line*.

#include <optional>

#include "runtime/shepherd/spool/spool.hpp"
#include "runtime/shepherd/spool/step_file.hpp"
#include "runtime/shepherd/step/assignment.hpp"

namespace troupe::shepherd {

/// All that a forked shepherd would have inherited.
struct Handover {
  Assignment assignment;
  StepFile file;
  Fd spool_lock;  ///< To be held until `file` is signed; see `Spool`.
};

struct LineEnds {
  Fd launcher;
  Fd shepherd;

  /// Without descriptors to spare, both are empty.
  static LineEnds open();
};

/// Never blocks. False if the shepherd has gone or is leaving, or the assignment is very long.
bool hand_over(const Fd& line, const Assignment& assignment, const StepFile& file,
               const Spool& spool);

/// Nothing once the launcher has closed the line, or SIGTERM has come.
std::optional<Handover> await_handover(const Fd& line, SignalQueue& signals);

}  // namespace troupe::shepherd
