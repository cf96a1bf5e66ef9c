#include "actors/scheduling/reasons.hpp"

#include "actors/scheduling/shortfall.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

/// Like "; n1: silent for 20s; and 3 more".
std::string closed_nodes(const Ledger& ledger) {
  constexpr size_t shown = 3;
  std::string text;
  size_t count = 0;
  for (const auto& [name, node] : ledger.nodes()) {
    if (!node.status.schedulable && ++count <= shown)
      text += "; " + name + ": " + node.status.detail;
  }
  return count > shown ? text + "; and " + std::to_string(count - shown) + " more" : text;
}

std::optional<Wait> waiting_for_boot(const std::string& name, const Ledger& ledger) {
  const auto node = ledger.nodes().find(name);
  if (node == ledger.nodes().end()) return std::nullopt;
  return Wait{.reason = WaitReason::node_booting,
              .detail = "it waits for node " + name + " to boot (" + node->second.status.detail +
                        "); if that fails, it is placed anew",
              .deadline = node->second.status.deadline};
}

}  // namespace

std::string Reasons::words_for(const Shape& shape, const Waiter& waiter, WaitReason reason) const {
  const auto& ledger = snapshot_.ledger;
  if (reason == WaitReason::throttle) {
    return "array " + std::to_string(waiter.array) + " may run only " +
           counted(snapshot_.queue.throttle(waiter.array).value_or(0), "element") + " at a time";
  }
  if (reason == WaitReason::priority) {
    return "it fits, but could delay job " + to_text(plan_.reservation->ref) +
           ", which is ahead of it";
  }
  auto rooms = idle_rooms(ledger, Among::schedulable);
  if (reason == WaitReason::no_usable_node) {
    return shortfall(shape.demand, rooms, Measure::capacity) + closed_nodes(ledger);
  }
  for (auto& room : rooms) room.free = room.node->free();
  if (!place(shape.demand, rooms).empty()) {
    return plan_.wanted.empty() ? "the CPUs and memory that it needs have just come free"
                                : "the nodes that are booting will go to jobs ahead of it";
  }
  return shortfall(shape.demand, rooms, Measure::free);
}

std::optional<Wait> Reasons::of(JobId job) {
  const auto* place = snapshot_.queue.find(job);
  if (place == nullptr) return std::nullopt;
  if (const auto boot = plan_.awaiting_boot.find(job); boot != plan_.awaiting_boot.end()) {
    return waiting_for_boot(boot->second, snapshot_.ledger);
  }
  const auto& shape = place->shape->second;
  const auto judged = plan_.verdicts.find(shape.id);
  if (judged == plan_.verdicts.end()) return std::nullopt;
  const auto reason = judged->second;

  auto& words = words_[shape.id];
  if (words.empty()) words = words_for(shape, place->waiter->second, reason);
  Wait wait{reason, words};
  const auto& reserved = plan_.reservation;
  if (reserved && reserved->job == job) {
    wait.expected_start = reserved->at;
    wait.detail += "; it is first in line";
  } else if (reserved && reason == WaitReason::resources) {
    wait.detail += "; job " + to_text(reserved->ref) + " is first in line";
  }
  return wait;
}

std::optional<Refusal> refuse_the_impossible(const Demand& demand, const Ledger& ledger) {
  const auto refusal = [](const std::string& reason) {
    return Refusal{RefusalKind::over_limit, "this job could never start: " + reason};
  };
  if (!demand.licenses.empty()) {
    return refusal("the cluster has no licence '" + demand.licenses.begin()->first + "'");
  }
  const auto rooms = idle_rooms(ledger, Among::known);
  const auto has_cpus = [](const Room& room) { return room.free.millicpus > 0; };
  if (std::ranges::none_of(rooms, has_cpus) || !place(demand, rooms).empty()) return std::nullopt;
  return refusal(shortfall(demand, rooms, Measure::capacity));
}

}  // namespace troupe
