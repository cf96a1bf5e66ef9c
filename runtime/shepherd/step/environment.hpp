#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>

#include "protocol/records/launch.hpp"

namespace troupe::shepherd {

/// What only the node knows of a step.
struct Whereabouts {
  std::string node;
  std::string home;
  std::string mark;  ///< From `step_mark`.
  pid_t pid = 0;
};

/// An entry of the environment that the processes of this step alone carry.
std::string step_mark(const std::string& incarnation, const StepId& step);

/// New values by name. One without a value is unset.
using VariableChanges = std::map<std::string, std::optional<std::string>, std::less<>>;

/// The submitter's variables, without those of a job that it ran in, and then the step's own: as
/// NAME=value entries, each ended by a NUL. `changes` override all but the mark.
std::string job_environment(const LaunchSpec& launch, const Whereabouts& here,
                            const VariableChanges& changes = {});

}  // namespace troupe::shepherd
