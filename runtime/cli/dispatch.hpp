#pragma once

#include <string>
#include <vector>

#include "runtime/cli/invocation.hpp"

namespace troupe::cli {

/// Runs the command that `words` name, reports any error, and returns the exit code.
/// A sibling program runs the command with `instead`.
int dispatch(std::vector<std::string> words, int (*instead)(const Invocation&) = nullptr);

}  // namespace troupe::cli
