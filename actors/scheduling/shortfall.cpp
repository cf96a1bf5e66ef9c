#include "actors/scheduling/shortfall.hpp"

#include <algorithm>
#include <functional>

#include "protocol/records/text.hpp"

namespace troupe {
namespace {

/// One kind of resource.
struct Dimension {
  std::function<int64_t(const Resources&)> of;
  std::function<std::string(int64_t)> text;
};

/// Not rounded to gigabytes: a node may be short by a few megabytes.
std::string memory_text(int64_t bytes) {
  const bool is_round = bytes < (1 << 30) || bytes % (1 << 29) == 0;
  return (is_round ? size_text(bytes) : std::to_string(bytes >> 20) + 'M') + " of memory";
}

std::vector<Dimension> dimensions_of(const Resources& need) {
  std::vector<Dimension> dimensions{{&Resources::millicpus, cpus_text},
                                    {&Resources::memory_bytes, memory_text}};
  for (const auto& item : need.counted) {
    const auto name = item.first;
    dimensions.push_back({[name](const Resources& in) { return in.count_of(name); },
                          [name](int64_t count) { return std::to_string(count) + ' ' + name; }});
  }
  return dimensions;
}

struct Diagnosis {
  const Demand& demand;
  std::span<const Room> rooms;
  std::string have;  ///< How to end "the most that a node has".

  /// Narrows `left` to the rooms that could take one piece, or says what rules the last of them
  /// out.
  std::optional<std::string> sift(const Chunk& chunk, std::vector<Room>& left) const {
    for (const auto& constraint : chunk.constraints) {
      const std::string none_left =
          left.size() == rooms.size() ? "there is none" : "no otherwise suitable node is one";
      std::erase_if(left, [&](auto& room) { return !satisfies(room.node->status, constraint); });
      if (left.empty()) return "it needs a node " + to_text(constraint) + ", and " + none_left;
    }
    auto need = demand.arrangement == Arrangement::pack ? chunk.each * chunk.count : chunk.each;
    need += demand.per_node;
    for (const auto& dimension : dimensions_of(need)) {
      int64_t most = 0;
      for (const auto& room : left) most = std::max(most, dimension.of(room.free));
      std::erase_if(left, [&](auto& room) { return dimension.of(room.free) < dimension.of(need); });
      if (!left.empty()) continue;
      return "it needs " + dimension.text(dimension.of(need)) +
             " on one node, and the most that a suitable node has" + have + " is " +
             dimension.text(most);
    }
    return std::nullopt;
  }

  std::string run() const {
    Resources needed;
    Resources offered;
    uint64_t pieces = 0;
    std::set<const LedgerNode*> suitable;
    for (const auto& chunk : demand.chunks) {
      std::vector<Room> left{rooms.begin(), rooms.end()};
      if (const auto reason = sift(chunk, left)) return *reason;
      needed += chunk.each * chunk.count;
      pieces += chunk.count;
      for (const auto& room : left) {
        if (suitable.insert(room.node).second) offered += room.free;
      }
    }
    if (demand.arrangement == Arrangement::scatter && pieces > suitable.size()) {
      return "it needs " + counted(pieces, "node") + ", and only " +
             std::to_string(suitable.size()) + " could take a part of it";
    }
    for (const auto& dimension : dimensions_of(needed)) {
      if (dimension.of(needed) <= dimension.of(offered)) continue;
      return "it needs " + dimension.text(dimension.of(needed)) +
             " in all, and suitable nodes have " + dimension.text(dimension.of(offered)) + have;
    }
    if (demand.exclusive) return "it needs all CPUs of its nodes, and other jobs hold some";
    if (demand.all_memory) return "it needs all memory of its nodes, and other jobs hold some";
    return "its tasks need " + to_text(needed) + ", which the nodes have" + have +
           " only in parts that are too small";
  }
};

/// The first requirement that keeps a piece off the node, as what that node is or has.
std::string objection(const Demand& demand, const LedgerNode& node, const Windows* windows,
                      Measure measure) {
  const auto& chunk = demand.chunks.front();
  for (const auto& constraint : chunk.constraints) {
    if (!satisfies(node.status, constraint)) return "by its need for a node " + to_text(constraint);
  }
  if (!node.status.schedulable) return "as closed for work";
  const auto* window = windows == nullptr ? nullptr : windows->closing(node.name());
  if (window != nullptr) return "by the reservation " + *window;

  auto need = demand.arrangement == Arrangement::pack ? chunk.each * chunk.count : chunk.each;
  need += demand.per_node;
  const auto dimensions = dimensions_of(need);
  for (const auto& dimension : dimensions) {
    if (dimension.of(node.capacity) >= dimension.of(need)) continue;
    return "as too small for " + dimension.text(dimension.of(need));
  }
  if (measure == Measure::capacity) return "";
  const auto free = node.free();
  for (const auto& dimension : dimensions) {
    if (dimension.of(free) >= dimension.of(need)) continue;
    return "as too busy for " + dimension.text(dimension.of(need));
  }
  return (demand.exclusive || demand.all_memory) && !node.jobs.empty() ? "as not empty" : "";
}

}  // namespace

std::string ruled_out(const Demand& demand, const Ledger& ledger, const Windows* windows,
                      Measure measure) {
  if (ledger.nodes().size() < 2) return "";
  std::map<std::string, size_t> counts;
  for (const auto& [name, node] : ledger.nodes())
    ++counts[objection(demand, node, windows, measure)];
  counts.erase("");
  std::vector<std::string> parts;
  for (const auto& [why, count] : counts) {
    const std::string verb = !parts.empty() ? " "
                             : count == 1   ? " is ruled out "
                                            : " are ruled out ";
    parts.push_back(std::to_string(count).append(verb).append(why));
  }
  return parts.empty()
             ? ""
             : "; of " + counted(ledger.nodes().size(), "node") + ", " + join(parts, ", ");
}

std::optional<std::string> licence_shortfall(const Demand& demand, const Resources& licences,
                                             Measure measure) {
  for (const auto& [name, count] : demand.licenses) {
    const auto there = std::max<int64_t>(licences.count_of(name), 0);
    if (there >= count) continue;
    return "it needs " + counted(count, "licence") + (" '" + name + "', and the cluster has ") +
           std::to_string(there) + (measure == Measure::free ? " free" : "");
  }
  return std::nullopt;
}

std::string shortfall(const Demand& demand, std::span<const Room> rooms, Measure measure) {
  if (rooms.empty()) return "no node is open for work";
  return Diagnosis{demand, rooms, measure == Measure::free ? " free" : ""}.run();
}

}  // namespace troupe
