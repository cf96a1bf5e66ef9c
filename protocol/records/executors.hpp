#pragma once

// Which extensions a job needs in order to run.

#include <set>

#include "protocol/records/cluster_config.hpp"
#include "protocol/records/job_spec.hpp"

namespace troupe {

/// Every node that can host extensions has this attribute. An older one would run a job bare.
inline constexpr std::string_view extension_api_attribute = "extension_api";

inline bool is_built_in_executor(std::string_view name) {
  return name == "process" || name == group_executor || name == allocation_executor;
}

/// Its executor if that is one, and its tasks' drivers.
inline std::set<std::string> extensions_needed(const JobSpec& spec,
                                               const std::vector<Task>& tasks) {
  std::set<std::string> names;
  if (!is_built_in_executor(spec.executor)) names.insert(spec.executor);
  for (const auto& task : tasks) {
    if (task.plan && !task.plan->driver.empty()) names.insert(task.plan->driver);
  }
  return names;
}

inline bool runs_on_nodes(const ClusterConfig& config, std::string_view extension) {
  const auto found = config.extensions.find(extension);
  return found != config.extensions.end() && found->second.runs_on != RunsOn::controller;
}

}  // namespace troupe
