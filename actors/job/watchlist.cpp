#include "actors/job/watchlist.hpp"

namespace troupe {

void Watchlist::add(const std::string& watcher, const JobRef& job, bool elements_too) {
  on_jobs_[job].insert(watcher);
  if (elements_too) on_all_elements_[job.id].insert(watcher);
}

std::vector<std::string> Watchlist::take_audience(const JobNews& news) {
  // An array speaks for its elements that never got an actor.
  const bool concerns_elements = !news.ref.index && (news.ended || news.withdrew);
  const auto first = on_jobs_.lower_bound(news.ref);
  const auto last =
      concerns_elements ? on_jobs_.lower_bound({news.ref.id + 1}) : on_jobs_.upper_bound(news.ref);
  std::vector<std::string> audience;
  for (auto it = first; it != last; ++it) {
    audience.insert(audience.end(), it->second.begin(), it->second.end());
  }
  if (!news.ended) return audience;

  on_jobs_.erase(first, last);
  const auto twins = on_all_elements_.find(news.ref.id);
  if (twins == on_all_elements_.end()) return audience;
  if (news.ref.index) {
    audience.insert(audience.end(), twins->second.begin(), twins->second.end());
  } else {
    on_all_elements_.erase(twins);
  }
  return audience;
}

}  // namespace troupe
