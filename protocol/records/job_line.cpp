#include "protocol/records/job_line.hpp"

namespace troupe {

JobLine line_of(const Job& job, std::optional<WaitReason> reason,
                const std::optional<ArrayTally>& tally) {
  JobLine line{.id = job.id,
               .ref = job.ref(),
               .name = job.spec.name,
               .user = job.owner.name,
               .state = job.state,
               .since = job.since,
               .is_queued = job.is_queued(),
               .reason = reason};
  if (!job.attempts.empty() && job.state != JobState::pending) {
    line.started_at = job.attempts.back().began(Stage::running);
    for (const auto& share : job.attempts.back().shares) line.nodes.push_back(share.node);
  }
  if (job.outcome && job.state != JobState::succeeded) line.failure = job.outcome->detail;
  if (tally) line.tally = std::make_shared<const ArrayTally>(*tally);
  return line;
}

}  // namespace troupe
