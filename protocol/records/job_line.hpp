#pragma once

#include "protocol/records/job.hpp"
#include "protocol/records/wait.hpp"

namespace troupe {

/// What a table of jobs shows of one. It takes a sixth of the record's memory.
struct JobLine {
  JobId id = 0;
  JobRef ref;
  std::string name;
  std::string user;
  JobState state = JobState::pending;
  Instant since;
  bool is_queued = false;
  std::optional<WaitReason> reason;
  /// These two are of its present attempt, or of the last if it has ended.
  std::optional<Instant> started_at;
  std::vector<std::string> nodes;
  std::string failure;  ///< Why it ended, unless it succeeded.
  std::shared_ptr<const ArrayTally> tally;
  TROUPE_RECORD(JobLine, id, ref, name, user, state, since, is_queued, reason, started_at, nodes,
                failure, tally)
};

JobLine line_of(const Job& job, std::optional<WaitReason> reason,
                const std::optional<ArrayTally>& tally);

}  // namespace troupe
