#pragma once

#include "protocol/records/cluster_config.hpp"
#include "protocol/records/job.hpp"
#include "protocol/records/wait.hpp"

namespace troupe {

/// What a job waits for, as far as its record tells. For a queued job the scheduler knows more.
/// `outstanding` are the dependencies that are not known to be met.
Wait explain(const Job& job, const Dependencies& outstanding, const Timeouts& timeouts,
             Instant now);

}  // namespace troupe
