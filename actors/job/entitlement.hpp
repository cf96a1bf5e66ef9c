#pragma once

#include "protocol/records/api.hpp"

namespace troupe {

/// Gives a new job the account, QOS, partition and time limit that it leaves out, and refuses what
/// its owner may not have. The note says what could not be honoured.
Result<api::Done> settle_terms(JobSpec& spec, const User& owner, const ClusterConfig& config,
                               Instant now);

/// Refuses a time limit, or the lack of one, that some limit on the job does not allow.
std::optional<Refusal> refuse_overtime(const JobSpec& spec, const User& owner,
                                       const ClusterConfig& config);

}  // namespace troupe
