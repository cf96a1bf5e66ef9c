#pragma once

// A site's hooks and power programs.

#include "runtime/simulation/world/world.hpp"

namespace troupe::simulation {

/// How a program that has just begun will end.
struct ProgramRun {
  Duration takes{};
  HookResult result;
};

bool is_set(Hook hook, const Hooks& hooks);

ProgramRun run_hook(Scene& scene, Machine& machine, const ClusterConfig& config, Hook hook,
                    const std::optional<HookedAttempt>& about);

/// The machines follow in their own time, whatever becomes of the caller.
ProgramRun run_power_program(World& world, const PowerPool& pool, PowerAction action,
                             const std::vector<std::string>& nodes);

}  // namespace troupe::simulation
