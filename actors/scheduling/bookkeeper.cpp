#include "actors/scheduling/bookkeeper.hpp"

#include <utility>

#include "actors/scheduling/history.hpp"

namespace troupe {
namespace {

/// Adds a booking to its tally, or with a `sign` of -1 takes it off.
void count(const Booking& booking, int sign) {
  Resources booked;
  for (const auto& share : booking.holding.shares) booked += share.resources;
  const auto load = Load::of(booked);
  auto& tally = *booking.tally;
  if (tally.load.running_jobs == 0) {
    tally.used_at = booking.holding.since;
    tally.cpu_seconds = tally.gpu_seconds = 0;
  }
  const double seconds = sign * in_seconds(tally.used_at - booking.holding.since);
  tally.cpu_seconds += seconds * static_cast<double>(load.millicpus) / millis_per_cpu;
  tally.gpu_seconds += seconds * static_cast<double>(load.gpus);
  tally.load.add(load, sign);
  if (tally.load.running_jobs == 0) tally.cpu_seconds = tally.gpu_seconds = 0;
}

}  // namespace

void Bookkeeper::configure(std::shared_ptr<const ClusterConfig> config) {
  if (config == snapshot_->config) return;
  snapshot_->config = std::move(config);
  snapshot_->ledger.set_packing(snapshot_->config->scheduling.placement);
  for (auto& [association, tally] : snapshot_->tallies) {
    tally.terms = terms_for(association, *snapshot_->config);
    tally.fair_share_points = 0;
  }
  judged_to_.reset();
  shared_at_.reset();
}

Tally& Bookkeeper::refer_to(const Association& association) {
  const auto [entry, is_new] = snapshot_->tallies.try_emplace(association);
  if (is_new) {
    entry->second = {association, terms_for(association, *snapshot_->config)};
    shared_at_.reset();
  }
  ++entry->second.references;
  return entry->second;
}

void Bookkeeper::let_go(Tally* tally) {
  if (tally == nullptr || --tally->references > 0) return;
  snapshot_->tallies.erase(snapshot_->tallies.find(tally->association));
}

void Bookkeeper::enter_booking(JobId unit, Booking booking) {
  const auto& holding = booking.holding;
  booking.expected_end =
      holding.stopping_since
          ? *holding.stopping_since + holding.grace.value_or(snapshot_->config->timeouts.kill)
          : planned_end(holding.since, booking.run_time);
  ++booking.tally->references;
  const auto& bookings = snapshot_->ledger.bookings();
  if (const auto before = bookings.find(unit); before != bookings.end()) {
    count(before->second, -1);
    let_go(before->second.tally);
  }
  count(booking, 1);
  snapshot_->ledger.book(unit, std::move(booking));
}

void Bookkeeper::release(JobId unit) {
  const auto booking = snapshot_->ledger.release(unit);
  if (!booking) return;
  count(*booking, -1);
  let_go(booking->tally);
}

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
    for (auto unit = run.begin; unit < run.end; ++unit) release(unit);
  }
  offers_.erase(found);
  return none;
}

bool Bookkeeper::update_booking(const Standing& standing, Tally& tally) {
  const auto& holding = *standing.holding;
  Booking booking{standing.ref, &tally, holding, run_time_of(tally, holding.time_limit)};
  const auto& bookings = snapshot_->ledger.bookings();
  const auto before = bookings.find(standing.job);
  const bool is_as_planned = before != bookings.end() &&
                             before->second.holding.time_limit == holding.time_limit &&
                             before->second.holding.stopping_since == holding.stopping_since;
  if (is_as_planned) booking.run_time = before->second.run_time;
  // Only a job that has accepted its offer can be preempted.
  const bool may_now_give_way =
      is_as_planned && before->second.holding.attempt == 0 &&
      (tally.terms.qos.rules != nullptr || !tally.terms.partitions.empty());
  enter_booking(standing.job, std::move(booking));
  return !is_as_planned || may_now_give_way;
}

bool Bookkeeper::update(const Standing& standing) {
  // What was read from the store can be newer than what the job said meanwhile.
  auto& known = jobs_[standing.job];
  if (standing.version < known.version) return false;
  auto& tally = refer_to(standing.association);
  const auto before = std::exchange(known, {standing.version, &tally, standing.units});
  if (before.tally != nullptr) before.tally->load.queued_jobs -= static_cast<int64_t>(before.units);
  tally.load.queued_jobs += static_cast<int64_t>(standing.units);

  const auto& on_offer = settle_offers(standing);
  snapshot_->queue.update(standing, tally, on_offer);
  bool is_news = true;
  if (standing.holding) {
    is_news = update_booking(standing, tally);
  } else if (!on_offer.contains(standing.job)) {
    release(standing.job);
  }
  let_go(before.tally);
  if (standing.ended) {
    jobs_.erase(standing.job);
    let_go(&tally);
  }
  return is_news;
}

std::map<JobId, Offer> Bookkeeper::book(const std::vector<Proposal>& proposals, Instant now) {
  const auto& ledger = snapshot_->ledger;
  auto& queue = snapshot_->queue;
  std::map<JobId, Offer> offers;
  for (auto [job, ticket, placement] : proposals) {
    const auto* place = queue.find(job);
    if (place == nullptr) continue;
    const auto& shape = place->shape->second;
    const auto& waiter = place->waiter->second;
    const auto unit = placement.job;
    const auto ref = unit == job ? waiter.ref : JobRef{job, 0};
    const bool is_throttled =
        ref.index && ledger.elements_booked(ref.id) >= queue.throttle(ref.id).value_or(~0U);
    if (waiter.ticket != ticket || !waiter.ready.contains(unit) || is_throttled) continue;
    if (!ledger.confirm(placement.shares)) continue;

    const auto& claim = shape.claim;
    enter_booking(unit, {ref,
                         jobs_.at(job).tally,
                         {.shares = placement.shares,
                          .since = now,
                          .time_limit = claim.time_limit,
                          .licenses = claim.demand.licenses,
                          .circles = circles_of(claim.demand, claim.uid)},
                         shape.run_time});
    queue.take(job, unit);
    offers_[job].ticket = offers[job].ticket = ticket;
    offers_[job].units.add(unit);
    offers[job].placements.push_back(std::move(placement));
  }
  return offers;
}

std::map<JobId, Preempt> Bookkeeper::preemptions(const Plan& plan) const {
  std::map<JobId, Preempt> orders;
  const auto& bookings = snapshot_->ledger.bookings();
  for (const auto& [job, victims] : plan.awaiting_victims) {
    const auto* place = snapshot_->queue.find(job);
    if (place == nullptr) continue;
    for (const auto victim : victims) {
      const auto booking = bookings.find(victim);
      if (booking == bookings.end() || booking->second.holding.stopping_since) continue;
      const auto* rules =
          gives_way(booking->second.tally->terms, place->shape->second.tally->terms);
      if (rules == nullptr) continue;
      orders.try_emplace(
          victim, Preempt{booking->second.holding.attempt,
                          {.detail = "preempted for job " + to_text(place->waiter->second.ref),
                           .then_requeue = rules->on_preempt == OnPreempt::requeue,
                           .is_preemption = true,
                           .grace = rules->grace}});
    }
  }
  return orders;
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
