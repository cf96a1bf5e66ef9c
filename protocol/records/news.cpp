#include "protocol/records/news.hpp"

namespace troupe {

JobNews news_of(const Job& job) {
  JobNews news{.job = job.id, .ref = job.ref(), .version = job.version};
  if (job.outcome) news.ended = job.state;
  if (job.array && job.array->unstarted.empty()) news.started_at = job.since;
  for (const auto& attempt : job.attempts) {
    if (!news.started_at) news.started_at = attempt.began(Stage::running);
  }
  return news;
}

}  // namespace troupe
