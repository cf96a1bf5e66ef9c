#include "actors/scheduling/placement.hpp"

#include <algorithm>
#include <tuple>

namespace troupe {
namespace {

/// How many pieces of `each` fit into `free`, up to `wanted`.
int64_t pieces_in(const Resources& free, const Resources& each, int64_t wanted) {
  const auto limit_by = [&](int64_t available, int64_t need) {
    if (available < 0) wanted = 0;
    if (need > 0) wanted = std::min(wanted, std::max<int64_t>(available, 0) / need);
  };
  limit_by(free.millicpus, each.millicpus);
  limit_by(free.memory_bytes, each.memory_bytes);
  for (const auto& [name, need] : each.counted) limit_by(free.count_of(name), need);
  return wanted;
}

bool can_open(const Demand& demand, const LedgerNode& node, const Resources& free) {
  if (demand.exclusive && free.millicpus < node.capacity.millicpus) return false;
  if (demand.all_memory && free.memory_bytes < node.capacity.memory_bytes) return false;
  return free.covers(demand.per_node);
}

bool allows(const Chunk& chunk, const LedgerNode& node) {
  return std::ranges::all_of(chunk.constraints,
                             [&](const Constraint& rule) { return satisfies(node.status, rule); });
}

/// Puts up to `wanted` pieces into a room, and says how many.
int64_t fill(const Demand& demand, const Chunk& chunk, int64_t wanted, const Room& room,
             const Narrowing& narrow, Fit& fit) {
  if (!allows(chunk, *room.node)) return 0;
  auto free = narrow ? narrow(room) : room.free;
  if (!can_open(demand, *room.node, free)) return 0;
  if (demand.arrangement == Arrangement::scatter) wanted = fit.tasks == 0 ? 1 : 0;
  free -= demand.per_node;
  free -= fit.resources;
  const auto pieces = pieces_in(free, chunk.each, wanted);
  fit.resources += chunk.each * pieces;
  fit.tasks += static_cast<uint32_t>(pieces) * chunk.tasks_each;
  return pieces;
}

/// The test that rules out most rooms, and costs the least.
bool could_take(const Demand& demand, const Chunk& chunk, const Room& room) {
  return room.free.millicpus >= chunk.each.millicpus &&
         room.free.memory_bytes >= chunk.each.memory_bytes + demand.per_node.memory_bytes;
}

/// Settles the types of GPUs that may be of any. Else they could take a type that the plan has
/// promised to another job.
void choose_gpu_types(Resources& booked, const LedgerNode& node, const Resources& free) {
  const auto prefix = std::string{gpu} + ':';
  auto untyped = booked.count_of(gpu);
  for (const auto& [name, count] : booked.counted) untyped -= name.starts_with(prefix) ? count : 0;
  for (const auto& type : node.status.record.facts.gpu_types) {
    const auto name = prefix + type;
    if (untyped <= 0 || booked.count_of(name) >= free.count_of(name)) continue;
    ++booked.counted[name];
    --untyped;
  }
}

/// The first fit has a piece of the chunk at `lead`.
std::vector<Fit> place_within(const Demand& demand, std::span<const Room> rooms, size_t first,
                              size_t last, const Narrowing& narrow, size_t lead = 0) {
  std::vector<Fit> fits;
  size_t lead_room = 0;
  std::map<size_t, size_t> of_earlier_chunks;  // From a room to its fit.
  for (const auto& chunk : demand.chunks) {
    for (size_t i = of_earlier_chunks.size(); i < fits.size(); ++i)
      of_earlier_chunks[fits[i].room] = i;
    int64_t left = chunk.count;
    for (auto i = first; i < last && left > 0; ++i) {
      if (!could_take(demand, chunk, rooms[i])) continue;
      const auto earlier = of_earlier_chunks.find(i);
      Fit fresh{i, rooms[i].node};
      auto& fit = earlier == of_earlier_chunks.end() ? fresh : fits[earlier->second];
      if (left == chunk.count && &chunk == &demand.chunks[lead]) lead_room = i;
      left -= fill(demand, chunk, left, rooms[i], narrow, fit);
      if (fresh.tasks > 0) fits.push_back(std::move(fresh));
    }
    if (left > 0) return {};
  }
  for (auto& [room, node, booked, tasks] : fits) {
    booked += demand.per_node;
    if (demand.exclusive) booked.millicpus = node->capacity.millicpus;
    if (demand.all_memory) booked.memory_bytes = node->capacity.memory_bytes;
    if (booked.count_of(gpu) == 0) continue;
    choose_gpu_types(booked, *node, narrow ? narrow(rooms[room]) : rooms[room].free);
  }
  if (lead > 0) std::iter_swap(fits.begin(), std::ranges::find(fits, lead_room, &Fit::room));
  return fits;
}

/// For when a modest chunk may have taken the only room that would do for a later one. Those with
/// the least choice go first, and among them the largest.
std::vector<Fit> place_choosiest_first(const Demand& demand, std::span<const Room> rooms,
                                       const Narrowing& narrow) {
  std::vector<std::tuple<int64_t, int64_t, size_t>> ranks;
  ranks.reserve(demand.chunks.size());
  for (const auto& chunk : demand.chunks) {
    int64_t choice = 0;
    for (const auto& room : rooms) {
      Fit fit;
      if (could_take(demand, chunk, room)) choice += fill(demand, chunk, 1, room, narrow, fit);
    }
    if (choice == 0) return {};
    const size_t written_at = ranks.size();
    ranks.emplace_back(choice, -chunk.each.millicpus, written_at);
  }
  if (std::is_sorted(ranks.begin(), ranks.end())) return {};
  std::sort(ranks.begin(), ranks.end());
  auto reordered = demand;
  size_t lead = 0;
  for (size_t i = 0; i < ranks.size(); ++i) {
    const size_t written_at = std::get<2>(ranks[i]);
    reordered.chunks[i] = demand.chunks[written_at];
    if (written_at == 0) lead = i;
  }
  return place_within(reordered, rooms, 0, rooms.size(), narrow, lead);
}

}  // namespace

bool suits(const Demand& demand, const LedgerNode& node) {
  return std::ranges::any_of(demand.chunks,
                             [&](const Chunk& chunk) { return allows(chunk, node); });
}

Demand for_user(uint32_t uid, Demand demand) {
  for (auto& chunk : demand.chunks) chunk.constraints.push_back({"uid", {std::to_string(uid)}});
  return demand;
}

std::vector<Fit> place(const Demand& demand, std::span<const Room> rooms, const Narrowing& narrow) {
  if (demand.arrangement != Arrangement::pack) {
    auto fits = place_within(demand, rooms, 0, rooms.size(), narrow);
    if (!fits.empty() || demand.chunks.size() < 2) return fits;
    return place_choosiest_first(demand, rooms, narrow);
  }
  const auto& first = demand.chunks.front();
  for (size_t i = 0; i < rooms.size(); ++i) {
    if (rooms[i].free.millicpus / first.count < first.each.millicpus) continue;
    if (auto fits = place_within(demand, rooms, i, i + 1, narrow); !fits.empty()) return fits;
  }
  return {};
}

int64_t pieces_of(const Demand& demand) {
  int64_t pieces = 0;
  for (const auto& chunk : demand.chunks) pieces += chunk.count;
  return pieces;
}

int64_t pieces_that_fit(const Demand& demand, const Room& room) {
  int64_t pieces = 0;
  for (const auto& chunk : demand.chunks) {
    Fit fit;
    if (could_take(demand, chunk, room)) pieces += fill(demand, chunk, chunk.count, room, {}, fit);
  }
  return demand.arrangement == Arrangement::pack && pieces < pieces_of(demand) ? 0 : pieces;
}

std::vector<Room> idle_rooms(const Ledger& ledger, Among among) {
  std::vector<Room> rooms;
  for (const auto& [name, node] : ledger.nodes()) {
    if (among == Among::known || node.status.schedulable) rooms.push_back({&node, node.capacity});
  }
  return rooms;
}

}  // namespace troupe
