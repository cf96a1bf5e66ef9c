#pragma once

// Changes to Nomad jobs. Each is safe to repeat, and is undone if the job has changed meanwhile.

#include "runtime/nomad/registry/registered.hpp"

namespace troupe::nomad {

struct RunOptions {
  Instant now;
  /// NAME=value entries for a job of this user; for the caller, the name is empty.
  std::function<std::string(const std::string& user)> environment_of;
  /// Refuse it unless the job was last changed at this index, or for 0 is new.
  std::optional<uint64_t> expected_index;
  std::string parent;
  std::optional<uint64_t> dispatch_token;
};

struct Run {
  Registered job;
  std::vector<std::string> warnings;
};

/// Throws whatever would keep the cluster from taking it. Gives the cluster's warnings.
std::vector<std::string> try_out(const Gateway& gateway,
                                 const config::nomad::Definition& definition);

Run run_job(const Gateway& gateway, const config::nomad::Definition& definition,
            const RunOptions& options);

/// Its allocations have been told to stop, but may not have yet.
void stop_job(const Gateway& gateway, Registered& job, bool purges, Instant now);

}  // namespace troupe::nomad
