#pragma once

#include "protocol/records/cluster_config.hpp"
#include "runtime/replay/model/workload.hpp"

namespace troupe::replay {

inline constexpr int64_t most_trace_cpus = 100'000'000;

/// Reads a trace in Standard Workload Format. Its machine is one node, with `cpus` or else as many
/// as the header says. Throws config::InputError, also if no job is left.
Workload read_swf(const std::string& path, std::optional<int64_t> cpus = {});

/// Takes out of `config` what names nodes, as a trace's machine has none of them: each partition
/// gets the whole machine. Says what it has changed.
std::vector<std::string> fit_to_trace(ClusterConfig& config);

}  // namespace troupe::replay
