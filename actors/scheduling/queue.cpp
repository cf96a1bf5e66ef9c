#include "actors/scheduling/queue.hpp"

#include "actors/scheduling/quota.hpp"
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

}  // namespace

const Queue::Place* Queue::find(JobId job) const {
  const auto found = places_.find(job);
  return found == places_.end() ? nullptr : &found->second;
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
      shapes_.try_emplace(encode(ShapeKey{claim.time_limit, claim.priority, claim.uid, array,
                                          standing.association, claim.reservation, claim.shunned}) +
                          demand);
  auto& shape = entry->second;
  if (is_new) {
    shape = {++last_shape_id_,        claim, &tally, array, std::hash<std::string>{}(demand),
             least_load(claim.demand)};
    shape.claim.ready = {};
  }
  if (const auto* old = find(job); old != nullptr && old->shape != entry) remove(job);
  Waiter waiter{standing.ref, standing.ticket, claim.submitted_at, std::move(ready)};
  places_[job] = {entry,
                  shape.waiting.insert_or_assign(shape.waiting.end(), job, std::move(waiter))};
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
