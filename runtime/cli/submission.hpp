#pragma once

// What the commands that submit a job share.

#include "config/submission.hpp"
#include "runtime/cli/invocation.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {

config::Surroundings surroundings();

/// Reads the caller's words, script and surroundings, and prints the warnings.
config::Submission read_job(const Invocation& call, const config::Surroundings& here,
                            config::DefaultOutput output);

/// For --dry-run.
void print_reading(const config::Submission& submission);

/// Returns once the job is on disk.
JobRef send_job(client::Client& client, config::Submission submission);

}  // namespace troupe::cli
