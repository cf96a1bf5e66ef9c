#pragma once

#include <string>
#include <vector>

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

struct Timeouts {
  Duration heartbeat = std::chrono::seconds{5};
  Duration unresponsive = std::chrono::seconds{15};  ///< Silent this long: no new work.
  Duration lost = std::chrono::minutes{5};           ///< Silent this long: its jobs are lost.
  Duration start = std::chrono::seconds{30};         ///< For a node to accept an attempt.
  Duration hook = std::chrono::minutes{5};
  Duration kill = std::chrono::seconds{30};  ///< From TERM to KILL.
  TROUPE_RECORD(Timeouts, heartbeat, unresponsive, lost, start, hook, kill)
};

struct Access {
  std::vector<std::string> admins;  ///< Beside root and the daemon's own user.
  TROUPE_RECORD(Access, admins)
};

/// The cluster file, read.
struct ClusterConfig {
  Timeouts timeouts;
  Access access;
  TROUPE_RECORD(ClusterConfig, timeouts, access)
};

/// A short fingerprint, to tell at a glance whether two daemons run the same configuration.
std::string hash_of(const ClusterConfig& config);

}  // namespace troupe
