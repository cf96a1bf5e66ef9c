#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe {

ChildSpec evaluation_actor();

}  // namespace troupe
