#pragma once

#include <string>

#include "actors/core/supervisor.hpp"

namespace troupe {

struct ProgramSettings {
  std::string shepherd;  ///< The path of `troupe-shepherd`.
  std::string home;
  /// Once it is false, no more programs start.
  std::function<bool()> may_act = [] { return true; };
};

/// Runs the controller's hooks, its submit hook and its power programs.
ChildSpec controller_programs(const ProgramSettings& settings);

/// Runs the hooks that a node runs as the daemon's user.
ChildSpec node_hooks(const std::string& node, const ProgramSettings& settings);

}  // namespace troupe
