#include "actors/scheduling/visits.hpp"

#include <algorithm>

namespace troupe {

Visits::Visits(std::span<const Instant> firsts, Instant not_before)
    : firsts_{firsts}, not_before_{not_before} {
  draw_batch();
}

void Visits::pop() {
  const bool ends_batch = queue_.top() == last_drawn_;
  queue_.pop();
  if (ends_batch) draw_batch();
}

void Visits::draw_batch() {
  std::priority_queue<Visit> soonest;
  auto bound = Instant::max();
  for (uint32_t node = 0; node < firsts_.size(); ++node) {
    if (firsts_[node] >= bound) continue;
    const Visit visit{std::max(firsts_[node], not_before_), node};
    if (visit.at >= bound || visit <= last_drawn_) continue;
    soonest.push(visit);
    if (soonest.size() > batch_size_) soonest.pop();
    if (soonest.size() == batch_size_) bound = soonest.top().at;
  }
  if (!soonest.empty()) last_drawn_ = soonest.top();
  for (; !soonest.empty(); soonest.pop()) queue_.push(soonest.top());
  batch_size_ *= 8;
}

}  // namespace troupe
