#pragma once

// `troupe submit` and `troupe run` with a Nomad job's JSON.

#include "config/nomad/job/submission.hpp"
#include "runtime/cli/invocation.hpp"

namespace troupe::cli {

/// Unset for any other job, whose script `here` then still gives. It prints the warnings.
std::optional<config::nomad::FileSubmission> read_nomad_file(const Invocation& call,
                                                             config::Surroundings& here,
                                                             config::DefaultOutput output);

/// Gives the id of each group's job; of a parameterized job, its own ID, under which it is
/// registered for `nomad job dispatch`.
std::vector<std::string> send_nomad_job(config::nomad::FileSubmission file);

}  // namespace troupe::cli
