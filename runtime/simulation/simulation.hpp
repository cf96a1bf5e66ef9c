#pragma once

#include <functional>

#include "runtime/simulation/world/promise.hpp"

namespace troupe::simulation {

/// Without it, the store and the nodes obey a controller that has been replaced. That tests the
/// checks.
enum class Fencing { on, off };

struct Report {
  uint64_t jobs = 0;  ///< Accepted; an array counts once.
  uint64_t faults = 0;
  uint64_t trace_hash = 0;
  std::optional<Violation> violation;
};

/// Runs the cluster, workload and faults that `seed` draws, up to the first violation. `narrator`,
/// if set, gets each line of the history.
Report simulate(uint64_t seed, const std::function<void(std::string_view)>& narrator = {},
                Fencing fencing = Fencing::on);

}  // namespace troupe::simulation
