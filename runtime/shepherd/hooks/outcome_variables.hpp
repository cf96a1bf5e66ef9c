#pragma once

#include <string>
#include <utility>
#include <vector>

#include "protocol/records/outcome.hpp"

namespace troupe::shepherd {

/// What every hook that runs after an attempt is told of it: names and values.
std::vector<std::pair<std::string, std::string>> outcome_variables(const Outcome& outcome);

}  // namespace troupe::shepherd
