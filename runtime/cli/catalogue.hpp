#pragma once

// The commands that there are.

#include "runtime/cli/invocation.hpp"

namespace troupe::cli {

struct Command {
  std::string_view section;
  std::string_view name;
  std::string_view summary;
  int (*run)(const Invocation&);
};

/// Throws UsageError, suggesting the nearest name.
const Command& command_named(std::string_view name);

/// Whether `word` is the first of commands that take two, like "node".
bool is_family(std::string_view word);

/// The text of `troupe --help`, and of `troupe FAMILY --help`.
std::string overview();
std::string overview_of_family(std::string_view family);

}  // namespace troupe::cli
