#pragma once

// What a site's hooks and power programs are told, and what comes of them.

#include "protocol/records/job.hpp"

namespace troupe {

// The hooks that the daemon's own user runs for an attempt or a node.
TROUPE_ENUM(Hook, prolog, epilog, job_ended, health_check)

struct HookedAttempt {
  AttemptId attempt;  ///< Of job 0 for a node's probe.
  JobRef job;
  User owner;
  std::string name;
  std::string partition;
  std::vector<Share> shares;
  std::optional<Outcome> outcome;  ///< For the hooks that run after it.
  TROUPE_RECORD(HookedAttempt, attempt, job, owner, name, partition, shares, outcome)
};

struct HookResult {
  /// Empty if it passed. Otherwise like "the prolog exited with status 1: disk on fire".
  std::string fault;
  TROUPE_RECORD(HookResult, fault)
};

TROUPE_ENUM(PowerAction, resume, suspend, resume_failed)

}  // namespace troupe
