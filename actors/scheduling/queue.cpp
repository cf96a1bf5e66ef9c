#include "actors/scheduling/queue.hpp"

#include "protocol/records/codec.hpp"

namespace troupe {

const Queue::Place* Queue::find(JobId job) const {
  const auto found = places_.find(job);
  return found == places_.end() ? nullptr : &found->second;
}

std::optional<uint32_t> Queue::throttle(JobId array) const {
  const auto found = throttles_.find(array);
  return found == throttles_.end() ? std::nullopt : std::optional{found->second};
}

void Queue::update(const Standing& standing, const RangeSet& except) {
  const auto job = standing.job;
  throttles_.erase(job);
  if (standing.max_running && !standing.ended) throttles_[job] = *standing.max_running;
  auto ready = standing.claim ? difference(standing.claim->ready, except) : RangeSet{};
  if (ready.empty()) return remove(job);

  // A throttle can hold back one job and not its look-alikes, so it is part of the shape.
  const auto& claim = *standing.claim;
  const JobId array = standing.ref.index || standing.max_running ? standing.ref.id : 0;
  const auto [shape, is_new] = shapes_.try_emplace(encode(claim.demand) + encode(claim.time_limit) +
                                                   encode(array) + encode(claim.shunned));
  if (is_new) shape->second = {++last_shape_id_, claim.demand, claim.time_limit, claim.shunned, {}};
  const Rank rank{claim.priority, job};
  const auto* old = find(job);
  if (old != nullptr && (old->shape != shape || old->waiter->first != rank)) {
    // Held open, in case the job is the shape's only one.
    shape->second.waiting[rank];
    remove(job);
  }
  const Waiter waiter{standing.ref, array, standing.ticket, std::move(ready)};
  places_[job] = {shape, shape->second.waiting.insert_or_assign(rank, waiter).first};
}

void Queue::take(JobId job, JobId unit) {
  auto& ready = places_.at(job).waiter->second.ready;
  ready.remove(unit);
  if (ready.empty()) remove(job);
}

void Queue::remove(JobId job) {
  const auto place = places_.extract(job);
  if (!place) return;
  const auto [shape, waiter] = place.mapped();
  shape->second.waiting.erase(waiter);
  if (shape->second.waiting.empty()) shapes_.erase(shape);
}

}  // namespace troupe
