#include "actors/scheduling/bookkeeper.hpp"

namespace troupe {

/// Drops the offers that the standing answers or voids, and gives the units still on offer.
const RangeSet& Bookkeeper::settle_offers(const Standing& standing) {
  static const RangeSet none;
  if (const auto of_array = offers_.find(standing.ref.id);
      standing.ref.index && of_array != offers_.end()) {
    of_array->second.units.remove(standing.job);
  }
  const auto found = offers_.find(standing.job);
  if (found == offers_.end()) return none;
  auto& offered = found->second;
  if (offered.ticket == standing.ticket) return offered.units;
  // Elements that were born keep their bookings until they speak for themselves.
  for (const auto& run : intersection(offered.units, standing.unborn).runs) {
    for (auto unit = run.begin; unit < run.end; ++unit) snapshot_->ledger.release(unit);
  }
  offers_.erase(found);
  return none;
}

bool Bookkeeper::update(const Standing& standing) {
  // What was read from the store can be newer than what the job said meanwhile.
  auto& version = versions_[standing.job];
  if (standing.version < version) return false;
  version = standing.version;
  if (standing.ended) versions_.erase(standing.job);

  auto& [ledger, queue] = *snapshot_;
  const bool was_booked = ledger.bookings().contains(standing.job);
  const auto& on_offer = settle_offers(standing);
  queue.update(standing, on_offer);
  if (standing.holding) {
    const bool limit_changed =
        was_booked &&
        ledger.bookings().at(standing.job).holding.time_limit != standing.holding->time_limit;
    ledger.book(standing.job, {standing.ref.index ? standing.ref.id : 0, *standing.holding});
    return limit_changed || !was_booked;
  }
  if (!on_offer.contains(standing.job)) ledger.release(standing.job);
  return true;
}

std::map<JobId, Offer> Bookkeeper::book(const std::vector<Proposal>& proposals) {
  auto& [ledger, queue] = *snapshot_;
  std::map<JobId, Offer> offers;
  for (auto [job, ticket, placement] : proposals) {
    const auto* place = queue.find(job);
    if (place == nullptr) continue;
    const auto& waiter = place->waiter->second;
    const auto unit = placement.job;
    const auto array = unit != job ? job : waiter.array;
    const bool is_throttled = ledger.elements_booked(array) >= queue.throttle(array).value_or(~0U);
    if (waiter.ticket != ticket || !waiter.ready.contains(unit) || is_throttled) continue;
    if (!ledger.confirm(placement.shares)) continue;

    ledger.book(unit, {array, {placement.shares, {}, place->shape->second.time_limit}});
    queue.take(job, unit);
    offers_[job].ticket = offers[job].ticket = ticket;
    offers_[job].units.add(unit);
    offers[job].placements.push_back(std::move(placement));
  }
  return offers;
}

std::optional<Offer> Bookkeeper::open_offer(JobId job) const {
  const auto found = offers_.find(job);
  if (found == offers_.end() || found->second.units.empty()) return std::nullopt;
  Offer offer{.ticket = found->second.ticket};
  for (const auto& run : found->second.units.runs) {
    for (auto unit = run.begin; unit < run.end; ++unit) {
      offer.placements.push_back({unit, snapshot_->ledger.bookings().at(unit).holding.shares});
    }
  }
  return offer;
}

}  // namespace troupe
