#pragma once

#include <string>
#include <vector>

namespace troupe::cli {

/// Runs the command that `words` name, reports any error, and returns the exit code.
int dispatch(std::vector<std::string> words);

}  // namespace troupe::cli
