#pragma once

// A node as users see it. These field names are public: scripts rely on them.

#include "protocol/records/api.hpp"

namespace troupe::cli {

struct Booked {
  double cpus = 0;
  int64_t memory_bytes = 0;
  int64_t gpus = 0;
  TROUPE_RECORD(Booked, cpus, memory_bytes, gpus)
};

/// An entry of `troupe nodes`.
struct NodeView {
  std::string name;
  int64_t cpus = 0;
  int64_t memory_bytes = 0;
  int64_t gpus = 0;
  std::vector<std::string> gpu_types;  ///< By index.
  std::vector<std::string> features;
  std::map<std::string, std::string, std::less<>> attributes;
  std::vector<std::string> partitions;
  std::optional<std::string> pool;
  int32_t weight = 0;
  Booked booked;
  Liveness liveness = Liveness::absent;
  Power power = Power::on;
  Intent intent = Intent::open;
  Health health = Health::ok;
  bool schedulable = false;
  std::string detail;
  Instant since;
  std::optional<Instant> deadline;  ///< Of the next step that `detail` names.
  std::optional<std::string> drain_reason;
  std::optional<Instant> drain_deadline;
  std::string config_hash;
  std::vector<std::string> warnings;
  TROUPE_RECORD(NodeView, name, cpus, memory_bytes, gpus, gpu_types, features, attributes,
                partitions, pool, weight, booked, liveness, power, intent, health, schedulable,
                detail, since, deadline, drain_reason, drain_deadline, config_hash, warnings)
};

/// What `troupe node show` adds.
struct NodeDetails : NodeView {
  std::vector<std::string> jobs;
  TROUPE_RECORD(NodeDetails, name, cpus, memory_bytes, gpus, gpu_types, features, attributes,
                partitions, pool, weight, booked, liveness, power, intent, health, schedulable,
                detail, since, deadline, drain_reason, drain_deadline, config_hash, warnings, jobs)
};

NodeView node_view(const NodeStatus& node);

/// With the nodes' warnings beneath it.
std::string node_table(const std::vector<NodeStatus>& nodes);
std::string node_page(const NodeStatus& status, Instant now);

}  // namespace troupe::cli
