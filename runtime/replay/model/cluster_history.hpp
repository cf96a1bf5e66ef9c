#pragma once

#include "runtime/client/client.hpp"
#include "runtime/replay/model/schedule.hpp"
#include "runtime/replay/model/workload.hpp"

namespace troupe::replay {

struct ClusterHistory {
  ClusterConfig config;  ///< The one in force.
  Workload workload;
  Schedule actual;
};

/// Reads the nodes, and the ended jobs that were submitted at `since` or later. Of each job it
/// takes the last attempt, as if submitted when nothing but the scheduler held that back any more.
/// `progress` is told how many it has so far.
ClusterHistory read_history(client::Client& client, Instant since,
                            const std::function<void(size_t)>& progress);

}  // namespace troupe::replay
