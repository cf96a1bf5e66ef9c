#pragma once

#include "protocol/records/api.hpp"

namespace troupe {

/// Gives a new job the default partition if it names none, and its partitions' `max_time` if it has
/// no time limit. Of several partitions, those that its limit rules out are dropped. The note says
/// what could not be honoured.
Result<api::Done> settle_partition(Policies& policies, const ClusterConfig& config);

/// Refuses a time limit, or the lack of one, that one of the job's partitions does not allow.
std::optional<Refusal> refuse_in_partitions(const Policies& policies, const ClusterConfig& config);

}  // namespace troupe
