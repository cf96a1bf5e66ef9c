#pragma once

// What a submission and an update are both held to.

#include "runtime/gateway/actor/gateway_actor.hpp"

namespace troupe {

Refusal raised_priority();

/// The question whether the scheduler would take `units` such jobs.
Admit admission_of(const JobSpec& spec, const User& owner, uint64_t units,
                   const ClusterConfig& config);

}  // namespace troupe
