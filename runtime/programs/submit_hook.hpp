#pragma once

#include "protocol/records/api.hpp"
#include "runtime/programs/program_call.hpp"

namespace troupe {

/// Adds the job to a call of the submit hook.
void hand_over_job(ProgramCall& call, const User& owner, const api::Submit& request);

/// What the submit hook has made of a job.
struct SubmitRuling {
  Result<JobSpec> spec;
  std::vector<std::string> warnings;
  bool hook_is_broken = false;  ///< The refusal is not one that the hook meant.
};

SubmitRuling ruling_of(const ProgramEnd& end, Duration timeout, const User& owner,
                       const api::Submit& request);

}  // namespace troupe
