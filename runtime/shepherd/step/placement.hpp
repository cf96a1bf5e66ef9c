#pragma once

#include <string_view>

#include "protocol/records/launch.hpp"

namespace troupe::shepherd {

/// The place of one node among an attempt's nodes.
struct Placement {
  size_t index = 0;
  Share share;
};

/// With an empty share if none is on that node.
inline Placement placement_among(const std::vector<Share>& shares, std::string_view node) {
  for (size_t i = 0; i < shares.size(); ++i) {
    if (shares[i].node == node) return {i, shares[i]};
  }
  return {};
}

inline Placement placement_on(std::string_view node, const LaunchSpec& launch) {
  return placement_among(launch.shares, node);
}

/// The same among a job step's nodes.
inline Placement step_placement_on(std::string_view node, const LaunchSpec& launch) {
  return launch.job_step ? placement_among(launch.job_step->shares, node) : Placement{};
}

/// Whether it is step 0 of a job that runs nothing itself.
inline bool holds_allocation(const LaunchSpec& launch) {
  return !launch.job_step && launch.spec.executor == allocation_executor;
}

/// Whether its first process is a runner, rather than the user's program.
inline bool has_runner(const LaunchSpec& launch) {
  return launch.job_step || holds_allocation(launch);
}

/// Whether its first process is the foreman of a group of tasks.
inline bool has_foreman(const LaunchSpec& launch) {
  return !launch.job_step && launch.spec.executor == group_executor;
}

/// The job as users name it.
inline JobRef job_ref(const LaunchSpec& launch) {
  if (launch.element) return {launch.element->array, launch.element->index};
  return {launch.step.attempt.job};
}

}  // namespace troupe::shepherd
