#include "runtime/cli/invocation.hpp"

#include <algorithm>

namespace troupe::cli {

JobRef job_named(const std::string& word) {
  if (const auto job = parse_job_ref(word)) return *job;
  throw UsageError{"'" + word + "' is not a job id, which is like 12, or 12_3 for an element"};
}

std::vector<JobRef> jobs_named(const std::vector<std::string>& words) {
  std::vector<JobRef> jobs(words.size());
  std::ranges::transform(words, jobs.begin(), job_named);
  return jobs;
}

}  // namespace troupe::cli
