#pragma once

#include <functional>

#include "protocol/records/cluster_config.hpp"
#include "runtime/replay/model/schedule.hpp"
#include "runtime/replay/model/workload.hpp"

namespace troupe::replay {

struct Policy {
  std::string name;
  ClusterConfig config;
};

/// What the scheduler makes of the workload under a policy. Now and then `progress` is told how
/// many jobs are dealt with, and what time it is.
Schedule replay(const Workload& workload, const Policy& policy,
                const std::function<void(size_t, Instant)>& progress = {});

}  // namespace troupe::replay
