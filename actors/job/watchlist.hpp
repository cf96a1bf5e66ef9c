#pragma once

#include <map>
#include <set>

#include "protocol/records/news.hpp"

namespace troupe {

/// Who wants whose news. A watch ends with the job that it is on.
class Watchlist {
 public:
  void add(const std::string& watcher, const JobRef& job, bool elements_too);
  /// Who should hear this.
  std::vector<std::string> take_audience(const JobNews& news);
  size_t size() const { return on_jobs_.size(); }

 private:
  std::map<JobRef, std::set<std::string>> on_jobs_;
  std::map<JobId, std::set<std::string>> on_all_elements_;
};

}  // namespace troupe
