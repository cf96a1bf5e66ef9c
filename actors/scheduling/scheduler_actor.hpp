#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe {

ChildSpec scheduler_actor();

}  // namespace troupe
