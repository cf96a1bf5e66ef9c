#pragma once

// troupe-lab runs the production actors on a virtual clock. `troupe` hands it these commands.

#include "runtime/cli/invocation.hpp"

namespace troupe::lab {

int simulate(const cli::Invocation& call);
int replay(const cli::Invocation& call);

}  // namespace troupe::lab
