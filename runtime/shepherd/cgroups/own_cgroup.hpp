#pragma once

#include <optional>
#include <string_view>

#include "runtime/shepherd/cgroups/cgroup.hpp"

namespace troupe::shepherd {

/// A process's cgroup, from the texts of its /proc files `mountinfo` and `cgroup`. On a machine
/// with both versions it is the one that has the controller.
std::optional<Cgroup> locate_cgroup(std::string_view mounts, std::string_view memberships,
                                    std::string_view controller = "memory");

/// The same of this process.
std::optional<Cgroup> own_cgroup(std::string_view controller);

/// The cgroup that the daemon was started in, made ready to have cgroups with memory limits beneath
/// it if that is possible. With version 2, TROUPE_CGROUPS may name another. Throws if there is
/// none.
Cgroup prepare_own_cgroup();

}  // namespace troupe::shepherd
