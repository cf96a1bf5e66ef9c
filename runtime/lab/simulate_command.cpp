#include "runtime/lab/commands.hpp"

namespace troupe::lab {

int simulate(const cli::Invocation&) { throw std::runtime_error{"the simulator is not built yet"}; }

}  // namespace troupe::lab
