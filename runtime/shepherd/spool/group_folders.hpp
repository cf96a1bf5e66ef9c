#pragma once

// The folders in which the tasks of groups run. Each belongs to its job's owner, and outlasts its
// step, for those who want its logs.

#include "runtime/shepherd/spool/spool.hpp"

namespace troupe::shepherd {

inline constexpr size_t most_finished_folders = 1000;

/// Makes it, empty and private to `owner`. Throws.
void create_group_folder(const Spool& spool, const StepId& step, const User& owner);

/// Its age counts from now.
void retire_group_folder(const Spool& spool, const StepId& step);

/// Removes those of forgotten steps, the oldest first: those that are a day old, and more while
/// there are too many or the disk is short of room. It changes the working folder.
void purge_group_folders(const Spool& spool);

}  // namespace troupe::shepherd
