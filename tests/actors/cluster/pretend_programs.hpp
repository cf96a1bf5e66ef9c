#pragma once

#include "actors/core/supervisor.hpp"
#include "protocol/records/site_programs.hpp"

namespace troupe::test {

/// A site's hooks and power programs. Each takes a tenth of a second.
struct PretendSite {
  struct Run {
    std::string program;
    std::string node;  ///< Where a hook ran, or a power program's list.
    std::optional<HookedAttempt> about;
  };

  /// By program and node, as in "prolog n1": its fault, or "hangs".
  std::map<std::string, std::string> faults;
  std::function<void(PowerAction, const std::string& node)> switch_power;
  std::vector<Run> runs;

  size_t count(std::string_view program, std::string_view node,
               std::optional<JobId> job = {}) const;
};

/// `node` is empty on the controller.
ChildSpec pretend_programs(const std::string& path, const std::string& node, PretendSite& site);

}  // namespace troupe::test
