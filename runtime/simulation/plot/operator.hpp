#pragma once

#include "runtime/simulation/plot/client.hpp"
#include "runtime/simulation/plot/scenario.hpp"

namespace troupe::simulation {

/// Plans an administrator's deeds for the scenario's storm: drains that are resumed later, power
/// commands and a new configuration. None of them is meant to repair anything.
void plan_operations(World& world, Client& client, const Scenario& scenario);

/// Writes it into the history, as a cluster file.
void narrate_config(Scene& scene, const ClusterConfig& config);

}  // namespace troupe::simulation
