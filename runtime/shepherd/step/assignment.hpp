#pragma once

#include <memory>
#include <optional>

#include "runtime/shepherd/cgroups/cgroup_pool.hpp"
#include "runtime/shepherd/spool/step_records.hpp"
#include "runtime/shepherd/step/stream_paths.hpp"
#include "runtime/shepherd/system/credentials.hpp"

namespace troupe::shepherd {

/// What the launcher has made ready for one step.
struct Assignment {
  std::shared_ptr<const LaunchSpec> launch;
  StreamPaths paths;
  std::optional<Groups> groups;  ///< The owner's, if the launcher knows them.
  std::optional<CgroupLease> lease;
  Claim claim;
  std::string prolog_answer;  ///< Added by the shepherd: what the task prolog has printed.
  TROUPE_RECORD(Assignment, launch, paths, groups, lease, claim, prolog_answer)

  /// Whose element it is, unless it is a job step.
  std::optional<JobId> array() const {
    if (!launch->element || claim.runner_uid) return std::nullopt;
    return launch->element->array;
  }

  /// Moves the calling process into the step's cgroup and onto its CPUs. Throws.
  void confine() const {
    if (lease) lease->cgroup.join();
    if (!claim.cpus.empty() && !(lease && lease->join_cpuset())) claim.cpus.bind();
  }
};

}  // namespace troupe::shepherd
