#pragma once

#include <map>
#include <string>

#include "runtime/shepherd/hooks/warden.hpp"

namespace troupe {

using shepherd::ProgramEnd;

/// One run of a site's program that is wanted.
struct ProgramCall {
  std::string role;  ///< Like "prolog", for sentences.
  /// Its timeout counts from the call, so it includes any wait for a turn.
  shepherd::Commission commission;
  std::map<std::string, std::string> variables;  ///< Its whole environment.
  std::string input;
  size_t most_at_once = 512;  ///< Of its role. Further calls wait.
};

}  // namespace troupe
