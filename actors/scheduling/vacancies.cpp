#include "actors/scheduling/vacancies.hpp"

#include <algorithm>

namespace troupe {

Vacancies::Vacancies(const Snapshot& snapshot, Timeline& timeline, Instant now)
    : snapshot_{snapshot},
      timeline_{timeline},
      now_{now},
      packing_{snapshot.config->scheduling.placement} {
  rooms_.reserve(snapshot.ledger.open_nodes().size());
  for (const auto& [order, node] : snapshot.ledger.open_nodes()) {
    rooms_.push_back({node, node->free()});
    if (node->status.is_ready()) ++ready_rooms_;
  }
}

Demand Vacancies::demand_of(const Shape& shape) {
  const auto& claim = shape.claim;
  auto demand = claim.demand;
  leanings_.exclude_the_crowded(demand, claim.uid);
  return snapshot_.ledger.has_private_nodes() ? for_user(claim.uid, std::move(demand)) : demand;
}

void Vacancies::note_place(const Shape& shape, const std::vector<Fit>& fits) {
  if (!shape.claim.demand.spreads.empty())
    leanings_.note_placement(shape.claim, *fits.front().node);
}

Narrowing Vacancies::within_reservations(Instant until) {
  if (!is_timeline_ahead_) return {};
  return [this, until](const Room& room) {
    return closed_.contains(room.node) ? Resources{} : timeline_.available(*room.node, now_, until);
  };
}

std::optional<WaitReason> Vacancies::known_obstacle(const Shape& shape) const {
  const auto found = misfits_.find(shape.demand);
  if (found == misfits_.end()) return std::nullopt;
  const auto& [at_all, if_held_until] = found->second;
  if (at_all) return WaitReason::resources;
  const bool are_all_alike =
      snapshot_.config->reservations.empty() && !snapshot_.ledger.has_private_nodes();
  if (are_all_alike && if_held_until && *if_held_until <= planned_end(now_, shape.run_time))
    return WaitReason::priority;
  return std::nullopt;
}

Vacancies::Found Vacancies::find(const Shape& shape, size_t& first_room, bool may_boot) {
  if (const auto obstacle = known_obstacle(shape)) return {{}, *obstacle};
  const auto& claim = shape.claim;
  if (!timeline_.has_licences(claim.demand, now_, planned_end(now_, shape.run_time))) {
    const bool are_free = timeline_.has_licences(claim.demand, now_, now_);
    return {.obstacle = are_free ? WaitReason::priority : WaitReason::resources};
  }
  const auto rooms = std::span{rooms_}.first(may_boot ? rooms_.size() : ready_rooms_);
  if (has_leanings(claim.demand)) return find_by_leanings(shape, rooms);
  const bool is_particular = !claim.shunned.empty() || snapshot_.ledger.has_private_nodes() ||
                             Windows{*snapshot_.config, claim, now_}.are_any();
  return is_particular ? find_in_particular(shape, rooms)
                       : find_in_general(shape, first_room, rooms);
}

Vacancies::Found Vacancies::find_in_general(const Shape& shape, size_t& first_room,
                                            std::span<const Room> rooms) {
  const auto& demand = shape.claim.demand;
  const auto until = planned_end(now_, shape.run_time);
  auto& misfit = misfits_[shape.demand];
  if (misfit.if_held_until && *misfit.if_held_until <= until) return {{}, WaitReason::priority};

  const auto skipped = packing_ == Packing::pack ? std::min(first_room, rooms.size()) : 0;
  auto fits = place(demand, rooms.subspan(skipped), within_reservations(until));
  if (!fits.empty()) {
    for (auto& fit : fits) fit.room += skipped;
    first_room = std::ranges::min(fits, {}, &Fit::room).room;
    return {std::move(fits)};
  }
  misfit.if_held_until = until;
  misfit.at_all = !is_timeline_ahead_ || place(demand, rooms).empty();
  return {{}, misfit.at_all ? WaitReason::resources : WaitReason::priority};
}

Vacancies::Found Vacancies::find_in_particular(
    const Shape& shape, std::span<const Room> rooms,
    const std::function<bool(const LedgerNode&)>& spurns) {
  const auto demand = demand_of(shape);
  const Windows windows{*snapshot_.config, shape.claim, now_};
  const auto place_with = [&](const Demand& asked, const Narrowing& also) {
    return place(asked, rooms, [&](const Room& room) {
      if (windows.closing(room.node->name()) != nullptr || (spurns && spurns(*room.node)))
        return Resources{};
      return also ? also(room) : room.free;
    });
  };
  const auto narrow = within_reservations(planned_end(now_, shape.run_time));
  if (!shape.claim.shunned.empty()) {
    auto elsewhere = demand;
    for (auto& chunk : elsewhere.chunks)
      chunk.constraints.push_back({"name", shape.claim.shunned, true});
    if (auto fits = place_with(elsewhere, narrow); !fits.empty()) return {std::move(fits)};
  }
  auto fits = place_with(demand, narrow);
  const bool would_fit = fits.empty() && narrow && !place_with(demand, {}).empty();
  return {std::move(fits), would_fit ? WaitReason::priority : WaitReason::resources};
}

Vacancies::Found Vacancies::find_by_leanings(const Shape& shape, std::span<const Room> rooms) {
  const auto order = leanings_.ranked(shape.claim, rooms);
  std::vector<Room> ranked;
  ranked.reserve(order.size());
  for (const auto room : order) ranked.push_back(rooms[room]);
  auto found = find_in_particular(shape, ranked);
  for (auto& fit : found.fits) fit.room = order[fit.room];
  return found;
}

std::vector<Fit> Vacancies::find_smaller(const Shape& shape, const std::vector<Fit>& fits,
                                         LimitMeasure measure) {
  const auto& demand = shape.claim.demand;
  const bool by_cpus = measure == LimitMeasure::cpus && demand.exclusive;
  if (!by_cpus && !(measure == LimitMeasure::memory && demand.all_memory)) return {};
  const auto size = by_cpus ? &Resources::millicpus : &Resources::memory_bytes;
  int64_t largest = 0;
  for (const auto& fit : fits) largest = std::max(largest, fit.node->capacity.*size);
  const auto is_as_large = [&](const LedgerNode& node) { return node.capacity.*size >= largest; };
  return find_in_particular(shape, rooms_, is_as_large).fits;
}

bool Vacancies::is_shut_out(const Shape& shape) {
  if (snapshot_.config->reservations.empty()) return false;
  const Windows windows{*snapshot_.config, shape.claim, now_};
  if (!windows.are_any() || windows.close_all()) return windows.are_any();
  const auto [known, is_new] = shut_out_.try_emplace({shape.demand, windows});
  if (is_new) {
    const auto outside_windows = [&](const Room& room) {
      return windows.closing(room.node->name()) == nullptr ? room.free : Resources{};
    };
    known->second = place(shape.claim.demand, snapshot_.idle_rooms, outside_windows).empty();
  }
  return known->second;
}

void Vacancies::fill(const std::vector<Fit>& fits) {
  std::set<size_t, std::greater<>> filled;
  for (const auto& fit : fits) {
    rooms_[fit.room].free -= fit.resources;
    if (packing_ == Packing::spread) filled.insert(fit.room);
  }
  const auto order = [this](const Room& room) {
    return order_of(*room.node, room.free.millicpus, packing_);
  };
  for (const auto index : filled) {
    const auto room = rooms_.begin() + static_cast<ptrdiff_t>(index);
    std::rotate(room, room + 1,
                std::ranges::lower_bound(room + 1, rooms_.end(), order(*room), {}, order));
  }
}

void Vacancies::close_for(const Demand& demand) {
  for (const auto& room : rooms_) {
    if (suits(demand, *room.node)) closed_.insert(room.node);
  }
}

}  // namespace troupe
