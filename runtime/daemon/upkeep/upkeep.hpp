#pragma once

// `troupe backup` and `troupe restore`, which `troupe` hands over as it links no SQL.

#include <optional>

namespace troupe {

/// The exit code, if the command line is one of those.
std::optional<int> run_upkeep(int argc, char** argv);

}  // namespace troupe
