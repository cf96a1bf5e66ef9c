#pragma once

#include "runtime/simulation/world/machine.hpp"
#include "runtime/store/engine/storage.hpp"

namespace troupe::simulation {

class Disk;

/// What the errors of a sync that fails on purpose say.
inline constexpr std::string_view failed_sync = "the sync failed, so its outcome is unknown";

/// One daemon's way to the disk. It writes nothing once that daemon is dead or replaced.
std::shared_ptr<Storage> open_storage(Scene& scene, Disk& disk, Machine& machine, Daemon& daemon);

}  // namespace troupe::simulation
