#include "actors/scheduling/placement.hpp"

#include <algorithm>

#include "protocol/records/text.hpp"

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

bool can_open(const Demand& demand, const Room& room) {
  const auto& node = *room.node;
  if (demand.exclusive && room.free.millicpus < node.capacity().millicpus) return false;
  if (demand.all_memory && room.free.memory_bytes < node.capacity().memory_bytes) return false;
  return room.free.covers(demand.per_node);
}

/// Puts up to `wanted` pieces into a room, and says how many.
int64_t fill(const Demand& demand, const Chunk& chunk, int64_t wanted, const Room& room, Fit& fit) {
  const auto allows = [&](const auto& rule) { return satisfies(room.node->status, rule); };
  if (room.free.millicpus < chunk.each.millicpus || !can_open(demand, room)) return 0;
  if (!std::ranges::all_of(chunk.constraints, allows)) return 0;
  if (demand.arrangement == Arrangement::scatter) wanted = fit.tasks == 0 ? 1 : 0;
  auto free = room.free;
  free -= demand.per_node;
  free -= fit.resources;
  const auto pieces = pieces_in(free, chunk.each, wanted);
  fit.resources += chunk.each * pieces;
  fit.tasks += static_cast<uint32_t>(pieces) * chunk.tasks_each;
  return pieces;
}

std::vector<Fit> place_within(const Demand& demand, std::span<const Room> rooms, size_t first,
                              size_t last) {
  std::map<size_t, Fit> used;
  std::vector<size_t> order;
  for (const auto& chunk : demand.chunks) {
    int64_t left = chunk.count;
    for (auto i = first; i < last && left > 0; ++i) {
      const auto earlier = used.find(i);
      auto fit = earlier == used.end() ? Fit{.room = i} : earlier->second;
      const auto pieces = fill(demand, chunk, left, rooms[i], fit);
      if (pieces == 0) continue;
      left -= pieces;
      if (used.insert_or_assign(i, std::move(fit)).second) order.push_back(i);
    }
    if (left > 0) return {};
  }
  std::vector<Fit> fits;
  for (const auto i : order) {
    auto& booked = fits.emplace_back(std::move(used[i])).resources;
    booked += demand.per_node;
    if (demand.exclusive) booked.millicpus = rooms[i].free.millicpus;
    if (demand.all_memory) booked.memory_bytes = rooms[i].free.memory_bytes;
  }
  return fits;
}

}  // namespace

bool satisfies(const NodeStatus& node, const Constraint& constraint) {
  const auto& facts = node.record.facts;
  const auto& attribute = constraint.attribute;
  const auto has = [&](const std::string& value) {
    if (attribute == "uid")
      return facts.runs_as.uid == 0 || std::to_string(facts.runs_as.uid) == value;
    if (attribute == "name") return facts.name == value;
    if (attribute == "feature") return std::ranges::count(facts.features, value) > 0;
    if (attribute == "partition") {
      return node.in_any_partition || std::ranges::count(node.partitions, value) > 0;
    }
    const auto found = facts.attributes.find(attribute);
    return found != facts.attributes.end() &&
           (found->second == value || std::ranges::count(comma_list(found->second), value) > 0);
  };
  return std::ranges::any_of(constraint.values, has) != constraint.negated;
}

std::vector<Fit> place(const Demand& demand, std::span<const Room> rooms) {
  if (demand.arrangement != Arrangement::pack) return place_within(demand, rooms, 0, rooms.size());
  for (size_t i = 0; i < rooms.size(); ++i) {
    if (auto fits = place_within(demand, rooms, i, i + 1); !fits.empty()) return fits;
  }
  return {};
}

std::vector<Room> idle_rooms(const Ledger& ledger, Among among) {
  std::vector<Room> rooms;
  for (const auto& [name, node] : ledger.nodes()) {
    if (among == Among::known || node.status.schedulable) rooms.push_back({&node, node.capacity()});
  }
  std::ranges::stable_sort(rooms, {}, [](const Room& room) {
    const auto& status = room.node->status;
    return std::tuple{status.record.power, status.failed_boots, status.weight};
  });
  return rooms;
}

}  // namespace troupe
