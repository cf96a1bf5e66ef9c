#pragma once

#include "protocol/records/node.hpp"

namespace troupe {

/// This machine's short host name, the CPUs that this process may use, its memory and GPUs.
NodeFacts measure_machine();

}  // namespace troupe
