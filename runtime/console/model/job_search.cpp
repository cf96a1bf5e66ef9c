#include "runtime/console/model/job_search.hpp"

#include <algorithm>

#include "protocol/records/searching.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/views/job_text.hpp"

namespace troupe::console {
namespace {

using Place = decltype(JobSearch::Found::place);

Place place_of(const Job& job, std::vector<std::string>& cells, JobOrder order, Instant now) {
  switch (order) {
    case JobOrder::id: return {0, "", job.id};
    case JobOrder::newest: return {-static_cast<int64_t>(job.id), "", job.id};
    case JobOrder::state: {
      const int rank = job.outcome ? 2 : job.state == JobState::pending ? 1 : 0;
      return {rank, std::string{name_of(job.state)}, job.id};
    }
    case JobOrder::time: {
      const auto began = job.attempts.empty() || job.state == JobState::pending
                             ? job.since
                             : job.attempts.back().began(Stage::running).value_or(job.since);
      return {(began - (job.outcome ? job.since : now)).count(), "", job.id};
    }
    default: return {0, std::move(cells.at(static_cast<size_t>(order))), job.id};
  }
}

/// A row may show only the start of a name or of a list of nodes.
bool matches_text(const Job& job, std::vector<std::string> cells, const std::string& text) {
  cells.at(static_cast<size_t>(JobOrder::time)) = job.spec.name;
  if (const auto* attempt = job.live_attempt()) {
    for (const auto& share : attempt->shares) cells.push_back(share.node);
  }
  return std::ranges::any_of(cells, [&](const auto& cell) { return mentions(cell, text); });
}

}  // namespace

Want JobSearch::seek(api::ListJobs scope, const std::string& text, JobOrder order) {
  using namespace std::chrono_literals;
  auto sought = join({std::string{name_of(order)}, scope.ended_too ? "all" : "", text}, " ");
  if (sought != sought_) {
    *this = {};
    sought_ = std::move(sought);
    text_ = text;
    order_ = order;
  }
  scope.after = sweep_.after;
  if (stops_early() && text.empty()) scope.limit = most_found;
  const auto rest = std::max<Duration>(1s, 300ms * last_sweep_pages_);
  return {topic, std::move(scope), sought_, sweep_.pages > 0 ? 0s : rest};
}

void JobSearch::take_page(const api::JobPage& page, Instant now) {
  auto& best = sweep_.found;
  const auto last_place =
      best.size() == most_found ? std::optional{best.back().place} : std::nullopt;
  for (const auto& view : page.jobs) {
    auto cells = cli::job_row(view.line(), now);
    if (!text_.empty() && !matches_text(view.job, cells, text_)) continue;
    ++sweep_.matching;
    auto place = place_of(view.job, cells, order_, now);
    if (!last_place || place < *last_place) best.push_back({std::move(place), view});
  }
  std::ranges::sort(best, {}, &Found::place);
  best.resize(std::min<size_t>(best.size(), most_found));
  ++sweep_.pages;
  sweep_.seen += page.jobs.size();
  sweep_.after = page.next.value_or(0);
  if (page.next && !(stops_early() && best.size() == most_found)) {
    if (!has_swept_) found_ = best;
    return;
  }
  found_ = std::move(best);
  has_swept_ = true;
  matching_ = page.next ? std::nullopt : std::optional{sweep_.matching};
  last_sweep_pages_ = sweep_.pages;
  sweep_ = {};
}

void JobSearch::update(const api::JobPage& page) {
  for (const auto& view : page.jobs) {
    const auto entry =
        std::ranges::find(found_, view.job.id, [](const Found& each) { return each.view.job.id; });
    if (entry != found_.end()) entry->view = view;
  }
}

std::string JobSearch::remark() const {
  if (!has_swept_)
    return sweep_.seen == 0 ? "" : "searching: " + counted(sweep_.seen, "job") + " so far";
  if (matching_ == found_.size()) return counted(found_.size(), "job");
  return "the first " + std::to_string(found_.size()) +
         (matching_ ? " of " + std::to_string(*matching_) : "") + "; / and s reach all";
}

}  // namespace troupe::console
