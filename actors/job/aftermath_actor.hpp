#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe {

/// Runs the `job_ended` hook after each attempt: at least once, and for one job in order.
ChildSpec aftermath_actor();

}  // namespace troupe
