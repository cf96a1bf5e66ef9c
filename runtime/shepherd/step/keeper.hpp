#pragma once

// What a shepherd has in common with the undertaker that stands in for a dead one.

#include <functional>

#include "runtime/shepherd/site.hpp"
#include "runtime/shepherd/spool/step_file.hpp"

namespace troupe::shepherd {

/// Cuts a freshly forked process loose from the launcher: from its session, its descriptors and
/// its lock on the spool.
void leave_launcher(const Site& site, const StepFile& file, const Fd& line = {});

/// Records the status, and tells the launcher.
void publish(const Site& site, const StepFile& file, Status& status);

/// The processes of a step that are still there.
using Search = std::function<std::vector<Process>()>;

/// Kills until `search` finds nothing, and gives those that outlast a period of grace.
std::vector<Process> kill_all(const Search& search, Duration grace = std::chrono::seconds{5});

/// Publishes the status of an ended step. While there are survivors, it names them and stays.
void see_off(const Site& site, const StepFile& file, Status& status, const JobRef& job,
             std::vector<Process> survivors, const Search& search);

}  // namespace troupe::shepherd
