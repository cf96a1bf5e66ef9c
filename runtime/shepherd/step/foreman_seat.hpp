#pragma once

// The first process of a job with the group executor executes no program: it stays as the foreman
// of group/. This is how it comes to be.

#include <functional>

#include "runtime/shepherd/site.hpp"
#include "runtime/shepherd/step/assignment.hpp"
#include "runtime/shepherd/step/environment.hpp"

namespace troupe::shepherd {

/// All that a foreman has. It keeps every signal blocked, and its standard streams are the job's.
struct ForemanSeat {
  const Site& site;
  const Assignment& assignment;
  Fd folder;         ///< The attempt's.
  std::string path;  ///< By which its tasks reach that.
  int line = -1;     ///< See foreman_line.hpp.
  VariableChanges prolog_changes;
  /// Lets the step count as running.
  std::function<void()> announce_start;

  /// Does all that needs the daemon's rights, and then sheds them. Throws.
  static ForemanSeat take(const Site& site, const Assignment& assignment, int line);
};

}  // namespace troupe::shepherd
