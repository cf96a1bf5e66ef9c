#pragma once

// The SLURM_* variables that a job has only if it asked for something. They travel as labels; the
// node adds those that every job has.

#include "config/job/option.hpp"

namespace troupe::config::slurm {

/// Sets the variables that only repeat the value of an sbatch option.
void echo_options(const Matches& matches, JobSpec& spec);

/// Sets the variables that follow from the settled request, in whichever dialect it was made.
void describe_request(Request& request);

}  // namespace troupe::config::slurm
