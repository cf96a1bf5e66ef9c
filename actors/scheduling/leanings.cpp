#include "actors/scheduling/leanings.hpp"

#include <algorithm>
#include <cmath>

#include "protocol/records/attributes.hpp"

namespace troupe {
namespace {

using SpreadCounts = std::map<std::string, uint32_t, std::less<>>;

void count_node(SpreadCounts& counts, const LedgerNode& node, const std::string& attribute,
                uint32_t jobs) {
  if (const auto value = attribute_of(node.status.record.facts, attribute)) counts[*value] += jobs;
}

/// From -1 to 1: how much the node's value lacks of its share.
double need_for(const Spread& spread, const SpreadCounts& counts, const LedgerNode& node) {
  const auto value = attribute_of(node.status.record.facts, spread.attribute);
  if (!value) return -1;
  const auto own = counts.find(*value);
  double has = own == counts.end() ? 0 : own->second;
  if (spread.targets.empty()) return 1 / (1 + has);

  const auto target = spread.targets.find(*value);
  double percent = target == spread.targets.end() ? 100 : target->second;
  if (target == spread.targets.end()) {
    has = 0;
    for (const auto& other : spread.targets) percent -= other.second;
    for (const auto& [other, jobs] : counts) has += spread.targets.contains(other) ? 0 : jobs;
  }
  const double due = percent / 100 * spread.jobs;
  return due <= 0 ? -1 : std::max((due - has) / due, -1.0);
}

}  // namespace

const Leanings::Counts& Leanings::counts_for(const Spread& spread, uint32_t uid) {
  const auto circle = circle_of(spread, uid);
  const auto [entry, is_new] = counted_[circle].try_emplace(spread.attribute);
  auto& counts = entry->second;
  if (!is_new) return counts;
  if (const auto booked = ledger_.circles().find(circle); booked != ledger_.circles().end()) {
    for (const auto& [node, jobs] : booked->second) {
      count_node(counts, ledger_.node_numbered(node), spread.attribute, jobs);
    }
  }
  for (const auto* node : placed_[circle]) count_node(counts, *node, spread.attribute, 1);
  return counts;
}

void Leanings::exclude_the_crowded(Demand& demand, uint32_t uid) {
  for (const auto& spread : demand.spreads) {
    if (!spread.most_each) continue;
    Constraint crowded{.attribute = spread.attribute, .negated = true};
    for (const auto& [value, jobs] : counts_for(spread, uid)) {
      if (jobs >= *spread.most_each) crowded.values.push_back(value);
    }
    auto& constraints = demand.chunks.front().constraints;
    constraints.push_back({.attribute = spread.attribute, .relation = Relation::exists});
    if (!crowded.values.empty()) constraints.push_back(std::move(crowded));
  }
}

std::vector<size_t> Leanings::ranked(const Claim& claim, std::span<const Room> rooms) {
  const auto& demand = claim.demand;
  std::vector<const Counts*> counts;
  counts.reserve(demand.spreads.size());
  for (const auto& spread : demand.spreads) counts.push_back(&counts_for(spread, claim.uid));

  // No preference is worth a boot.
  std::vector<std::tuple<bool, double, size_t>> ranks;
  for (size_t i = 0; i < rooms.size(); ++i) {
    if (rooms[i].free.millicpus < demand.chunks.front().each.millicpus) continue;
    const auto& node = *rooms[i].node;
    const auto holds = [&](const Constraint& rule) { return satisfies(node.status, rule); };
    double score = 0;
    for (const auto& affinity : demand.affinities) {
      score += std::ranges::all_of(affinity.constraints, holds) ? affinity.weight : 0;
    }
    for (size_t k = 0; k < counts.size(); ++k) {
      const auto& spread = demand.spreads[k];
      if (spread.weight != 0) score += spread.weight * need_for(spread, *counts[k], node);
    }
    ranks.emplace_back(!node.status.is_ready(), -score, i);
  }
  std::sort(ranks.begin(), ranks.end());
  std::vector<size_t> order;
  order.reserve(ranks.size());
  for (const auto& rank : ranks) order.push_back(std::get<2>(rank));
  return order;
}

void Leanings::note_placement(const Claim& claim, const LedgerNode& node) {
  for (const auto& circle : circles_of(claim.demand, claim.uid)) {
    placed_[circle].push_back(&node);
    for (auto& [attribute, counts] : counted_[circle]) count_node(counts, node, attribute, 1);
  }
}

}  // namespace troupe
