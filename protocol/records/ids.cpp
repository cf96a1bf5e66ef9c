#include "protocol/records/ids.hpp"

#include "protocol/records/text.hpp"

namespace troupe {

std::string to_text(const JobRef& job) {
  auto text = std::to_string(job.id);
  return job.index ? text + '_' + std::to_string(*job.index) : text;
}

std::string to_text(const AttemptId& attempt) {
  return std::to_string(attempt.job) + '.' + std::to_string(attempt.number);
}

std::optional<JobRef> parse_job_ref(std::string_view text) {
  const auto underscore = text.find('_');
  // Signed, because that is all that SQL can look up.
  const auto id = parse_number<int64_t>(text.substr(0, underscore));
  if (!id || *id <= 0) return std::nullopt;
  JobRef job{.id = static_cast<JobId>(*id)};
  if (underscore == std::string_view::npos) return job;
  job.index = parse_number<uint32_t>(text.substr(underscore + 1));
  return job.index ? std::optional{job} : std::nullopt;
}

}  // namespace troupe
