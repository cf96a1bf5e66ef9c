#pragma once

#include "config/gpu_list.hpp"
#include "protocol/records/node.hpp"

namespace troupe {

/// This machine's short host name, the CPUs that this process may use, its memory, GPUs and
/// attributes, and this process's user. If GPUs are declared, none are looked for.
NodeFacts measure_machine(const std::optional<config::GpuList>& declared_gpus = {});

}  // namespace troupe
