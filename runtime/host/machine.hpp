#pragma once

#include "protocol/records/node.hpp"

namespace troupe {

/// This machine's short host name, the CPUs that this process may use, its memory, GPUs and
/// attributes, and this process's user.
NodeFacts measure_machine();

}  // namespace troupe
