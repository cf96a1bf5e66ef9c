#pragma once

#include <string>
#include <string_view>

#include "runtime/shepherd/step/environment.hpp"

namespace troupe::shepherd {

/// A task prolog's standard output, read as Slurm reads it: lines of `export NAME=value`,
/// `unset NAME` and `print TEXT`.
struct PrologAnswer {
  VariableChanges changes;
  std::string printed;     ///< For the job's standard output.
  std::string complaints;  ///< For its standard error: the orders that made no sense.
  /// All lines but those about variables, whose values may be secret.
  std::string public_text;

  static PrologAnswer parse(std::string_view output);
};

}  // namespace troupe::shepherd
