#include "actors/scheduling/queue.hpp"

#include "protocol/records/codec.hpp"

namespace troupe {
namespace {

/// All but the demand that tells shapes apart.
struct ShapeKey {
  std::optional<Duration> time_limit;
  int32_t priority = 0;
  uint32_t uid = 0;
  JobId array = 0;
  Association association;
  std::string reservation;
  std::vector<std::string> shunned;
  TROUPE_RECORD(ShapeKey, time_limit, priority, uid, array, association, reservation, shunned)
};

void note_first_waiter(Shape& shape) {
  const auto& [job, waiter] = *shape.waiting.begin();
  shape.first_job = job;
  shape.first_submitted_at = waiter.submitted_at;
}

}  // namespace

std::optional<JobId> Queue::job_of(JobId unit) const {
  if (places_.contains(unit)) return unit;
  // An array's elements take the ids after its own.
  const auto later = arrays_.upper_bound(unit);
  if (later == arrays_.begin()) return std::nullopt;
  const auto array = *std::prev(later);
  return places_.at(array).waiter->second.ready.contains(unit) ? std::optional{array}
                                                               : std::nullopt;
}

std::optional<uint32_t> Queue::throttle(JobId array) const {
  const auto found = throttles_.find(array);
  return found == throttles_.end() ? std::nullopt : std::optional{found->second};
}

void Queue::update(const Standing& standing, const Tally& tally, const RangeSet& except) {
  const auto job = standing.job;
  throttles_.erase(job);
  if (standing.max_running && !standing.ended) throttles_[job] = *standing.max_running;
  auto ready = standing.claim ? difference(standing.claim->ready, except) : RangeSet{};
  if (ready.empty()) return remove(job);

  // A throttle can hold back one job and not its look-alikes, so it is part of the shape.
  const auto& claim = *standing.claim;
  const JobId array = standing.ref.index || standing.max_running ? standing.ref.id : 0;
  const auto demand = encode(claim.demand);
  const auto [entry, is_new] =
      by_key_.try_emplace(encode(ShapeKey{claim.time_limit, claim.priority, claim.uid, array,
                                          standing.association, claim.reservation, claim.shunned}) +
                          demand);
  auto& shape = entry->second;
  if (is_new) {
    shape = {.id = ++last_shape_id_,
             .tally = &tally,
             .array = array,
             .demand = std::hash<std::string>{}(demand),
             .priority = claim.priority,
             .claim = claim,
             .position = shapes_.size()};
    shape.claim.ready = {};
    shapes_.push_back(&shape);
    ++lines_[line_of(shape)];
  }
  if (const auto* old = find(job); old != nullptr && old->shape != &*entry) remove(job);
  if (!ready.contains(job)) arrays_.insert(job);
  if (const auto* old = find(job)) shape.units -= old->waiter->second.ready.size();
  shape.units += ready.size();
  Waiter waiter{standing.ref, standing.ticket, claim.submitted_at, std::move(ready)};
  const auto place = shape.waiting.insert_or_assign(shape.waiting.end(), job, std::move(waiter));
  places_[job] = {&*entry, place};
  if (place == shape.waiting.begin()) note_first_waiter(shape);
}

void Queue::take(JobId job, JobId unit) {
  const auto& place = places_.at(job);
  auto& ready = place.waiter->second.ready;
  --place.shape->second.units;
  ready.remove(unit);
  if (ready.empty()) remove(job);
}

void Queue::remove(JobId job) {
  const auto* place = places_.find(job);
  if (place == nullptr) return;
  auto& [key, shape] = *place->shape;
  shape.units -= place->waiter->second.ready.size();
  shape.waiting.erase(place->waiter);
  places_.erase(job);
  arrays_.erase(job);
  if (!shape.waiting.empty()) return note_first_waiter(shape);

  shapes_.back()->position = shape.position;
  shapes_[shape.position] = shapes_.back();
  shapes_.pop_back();
  if (const auto line = lines_.find(line_of(shape)); --line->second == 0) lines_.erase(line);
  by_key_.erase(by_key_.find(key));
}

}  // namespace troupe
