#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe {

/// The supervisor of all job actors.
ChildSpec jobs_actor();

}  // namespace troupe
