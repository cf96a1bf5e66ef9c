#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe {

/// Sums up the attempts that have ended, for the scheduler.
ChildSpec accounting_actor();

}  // namespace troupe
