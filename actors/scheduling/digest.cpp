#include "actors/scheduling/digest.hpp"

#include <algorithm>

#include "actors/scheduling/reasons.hpp"

namespace troupe {

EvaluationSummary summary_of(const Plan& plan) {
  EvaluationSummary summary{.placed = plan.proposals.size(),
                            .reserved = plan.reservations.size(),
                            .preempting = plan.awaiting_victims.size(),
                            .awaiting_boot = plan.awaiting_boot.size()};
  std::array<uint64_t, names_of<WaitReason>.size()> shapes{};
  for (const auto& verdict : plan.verdicts) ++shapes[static_cast<size_t>(verdict.second.reason)];
  for (size_t reason = 0; reason < shapes.size(); ++reason) {
    if (shapes[reason] == 0) continue;
    summary.shapes_waiting.emplace(names_of<WaitReason>[reason], shapes[reason]);
  }
  return summary;
}

std::vector<JobCount> count_queued(const Snapshot& snapshot, const Plan& plan) {
  std::unordered_map<ShapeId, WaitReason> verdicts;
  for (const auto& [shape, verdict] : plan.verdicts) verdicts.try_emplace(shape, verdict.reason);
  std::unordered_map<ShapeId, uint64_t> booting;
  for (const auto& entry : plan.awaiting_boot) {
    const auto* place = snapshot.queue.find(entry.first);
    if (place != nullptr) booting[place->shape->second.id] += place->waiter->second.ready.size();
  }
  std::map<WaitReason, uint64_t> jobs;
  for (const auto* shape : snapshot.queue.shapes()) {
    const auto verdict = verdicts.find(shape->id);
    jobs[WaitReason::node_booting] += booting[shape->id];
    jobs[verdict == verdicts.end() ? WaitReason::priority : verdict->second] +=
        shape->units - booting[shape->id];
  }
  std::vector<JobCount> counts;
  for (const auto& [reason, count] : jobs) {
    if (count > 0) counts.push_back({JobState::pending, reason, count});
  }
  return counts;
}

std::vector<WaitingShape> waiting_shapes(const Snapshot& snapshot, const Plan& plan, Instant now) {
  // The words for each cost a look at every node.
  constexpr size_t most = 20;
  auto shapes = snapshot.queue.shapes();
  std::ranges::sort(shapes, {}, &Shape::first_job);
  shapes.resize(std::min(shapes.size(), most));
  Reasons reasons{snapshot, plan, now};
  std::vector<WaitingShape> waiting;
  for (const auto* shape : shapes) {
    auto wait = reasons.of(shape->first_job);
    if (!wait) continue;
    wait->since = shape->first_submitted_at;
    waiting.push_back({shape->waiting.begin()->second.ref, shape->tally->association.user,
                       shape->units, std::move(*wait)});
  }
  return waiting;
}

}  // namespace troupe
