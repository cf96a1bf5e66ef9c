#include "actors/scheduling/constraints.hpp"
#include "config/nomad/attributes.hpp"
#include "protocol/records/attributes.hpp"
#include "protocol/records/standing.hpp"
#include "protocol/records/text.hpp"
#include "runtime/nomad/api/views.hpp"

namespace troupe::nomad {
namespace {

/// Null if none rules the node out.
const Constraint* obstacle_on(const NodeStatus& node, const Chunk& chunk) {
  const auto found = std::ranges::find_if(
      chunk.constraints, [&](const Constraint& rule) { return !satisfies(node, rule); });
  return found == chunk.constraints.end() ? nullptr : &*found;
}

/// As its job has written it, unless Troupe has added it.
std::string wording_of(const Constraint& rule) {
  if (rule.attribute == "partition" || rule.attribute == "uid") return "a node " + to_text(rule);
  // By Relation.
  constexpr std::array operands{"=",  "is_set", "like", "regexp",  "<",
                                "<=", ">",      ">=",   "version", "semver"};
  std::string operand = operands.at(static_cast<size_t>(rule.relation));
  if (rule.values.size() > 1) operand = "set_contains_any";
  if (rule.negated) operand = rule.relation == Relation::exists ? "is_not_set" : "!=";
  return "${" + config::nomad::name_for(rule.attribute) + "} " + operand + ' ' +
         join(rule.values, ",");
}

/// Null if it has room.
const char* exhausted_on(const NodeStatus& node, const Resources& need) {
  auto free = node.record.facts.capacity;
  free -= node.booked;
  if (free.millicpus < need.millicpus) return "cpu";
  if (free.memory_bytes < need.memory_bytes) return "memory";
  return free.count_of(gpu) < need.count_of(gpu) ? "devices" : nullptr;
}

}  // namespace

Json placement_failure(const JobSpec& spec, uint64_t unplaced,
                       const std::vector<NodeStatus>& nodes) {
  const auto demand = demand_of(spec);
  const auto& chunk = demand.chunks.front();
  const auto distinct =
      std::ranges::find_if(demand.spreads, [](auto& it) { return it.most_each.has_value(); });
  std::map<std::string, uint64_t> available;
  std::map<std::string, uint64_t> filtered;
  std::map<std::string, uint64_t> exhausted;
  std::map<std::string, uint64_t> totals{
      {"NodesEvaluated", 0}, {"NodesFiltered", 0}, {"NodesExhausted", 0}};
  for (const auto& rule : chunk.constraints) {
    if (rule.attribute != "datacenter" || rule.relation != Relation::equals || rule.negated)
      continue;
    for (const auto& datacenter : rule.values) available[datacenter];
  }
  for (const auto& node : nodes) {
    const auto* obstacle = obstacle_on(node, chunk);
    if (!node.schedulable || (obstacle != nullptr && obstacle->attribute == "datacenter")) continue;
    ++totals["NodesEvaluated"];
    ++available[attribute_of(node.record.facts, "datacenter").value_or("")];
    if (obstacle != nullptr) {
      ++totals["NodesFiltered"];
      ++filtered[printable(wording_of(*obstacle))];
    } else if (const auto* dimension = exhausted_on(node, chunk.each)) {
      ++totals["NodesExhausted"];
      ++exhausted[dimension];
    } else if (distinct != demand.spreads.end()) {
      ++totals["NodesFiltered"];
      ++filtered[distinct->attribute == "name" ? "distinct_hosts" : "distinct_property"];
    }
  }
  Json failure = totals;
  failure.update({{"NodesInPool", nodes.size()},
                  {"NodesAvailable", available},
                  {"ConstraintFiltered", filtered},
                  {"DimensionExhausted", exhausted},
                  {"CoalescedFailures", unplaced - 1}});
  return failure;
}

uint64_t room_for(const JobSpec& spec, uint64_t wanted, std::vector<NodeStatus>& nodes) {
  const auto demand = demand_of(spec);
  const auto& chunk = demand.chunks.front();
  std::map<std::pair<const Spread*, std::string>, uint32_t> taken;
  const auto takes_turn_on = [&](const NodeStatus& node) {
    return std::ranges::all_of(demand.spreads, [&](const Spread& spread) {
      const auto value = attribute_of(node.record.facts, spread.attribute);
      return !spread.most_each || (value && taken[{&spread, *value}]++ < *spread.most_each);
    });
  };
  uint64_t room = 0;
  for (auto& node : nodes) {
    if (!node.schedulable || obstacle_on(node, chunk) != nullptr) continue;
    for (; room < wanted && exhausted_on(node, chunk.each) == nullptr && takes_turn_on(node);
         ++room) {
      node.booked += chunk.each;
    }
  }
  return room;
}

}  // namespace troupe::nomad
