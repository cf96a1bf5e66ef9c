#pragma once

// Plans and the queue in figures, for those who watch the scheduler.

#include "actors/scheduling/plan.hpp"
#include "protocol/records/metrics.hpp"

namespace troupe {

/// Without its number and times.
EvaluationSummary summary_of(const Plan& plan);

/// The queued jobs, by what the plan says that they wait for.
std::vector<JobCount> count_queued(const Snapshot& snapshot, const Plan& plan);

/// Those whose first jobs are oldest.
std::vector<WaitingShape> waiting_shapes(const Snapshot& snapshot, const Plan& plan, Instant now);

}  // namespace troupe
