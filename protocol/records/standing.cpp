#include "protocol/records/standing.hpp"

namespace troupe {

Standing standing_of(const Job& job) {
  const auto& policies = job.spec.policies;
  Standing standing{.job = job.id,
                    .ref = job.ref(),
                    .version = job.version,
                    .ticket = job.ticket,
                    .ended = is_final(job.state)};
  if (job.is_queued()) {
    standing.claim = Claim{
        job.spec.demand, policies.priority, policies.time_limit,
        job.array ? difference(job.array->unstarted, job.array->blocked) : RangeSet::of(job.id)};
  }
  if (const auto* attempt = job.live_attempt()) {
    standing.holding =
        Holding{attempt->shares, attempt->began(Stage::running), policies.time_limit};
  }
  if (job.array) {
    standing.max_running = job.spec.array->max_running;
    standing.unborn = job.array->unstarted;
    standing.unborn.add(job.array->withdrawn);
  }
  return standing;
}

}  // namespace troupe
