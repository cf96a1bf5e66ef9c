#pragma once

// Jobs in words and tables.

#include "protocol/records/api.hpp"
#include "runtime/cli/views/table.hpp"

namespace troupe::cli {

/// The table of `troupe jobs`, and a job's row in it.
Table job_table();
std::vector<std::string> job_row(const JobLine& job, Instant now);

/// The page of `troupe show`.
std::string job_page(const api::JobView& view, Instant now);

/// Like "job 12 failed: exited with status 3" or "job 12 is pending: held by ada".
std::string job_sentence(const api::JobView& view);
/// One line on how far a job or an array has come.
std::string job_progress(const api::JobView& view, Instant now);

}  // namespace troupe::cli
