#include "runtime/simulation/checks/blame.hpp"

#include <algorithm>

#include "protocol/records/text.hpp"
#include "runtime/simulation/checks/changes.hpp"

namespace troupe::simulation {

void Blame::on_process_start(const std::string& node, const LaunchSpec&) { failures_.erase(node); }

void Blame::on_write(const Job* before, const JobWrite& write) {
  const auto& job = write.job;
  for (const auto& entry : write.events) {
    const auto* started = std::get_if<event::Started>(&entry.what);
    if (started != nullptr) failures_.erase(started->step.node);
  }
  // On an attempt's other nodes, a prolog that passes is all that a good launch takes.
  for (size_t i = 1; !job.attempts.empty() && i < job.attempts.back().shares.size(); ++i) {
    failures_.erase(job.attempts.back().shares[i].node);
  }
  if (const auto* placed = placed_attempt(before, job)) {
    for (const auto& share : placed->shares) check_trust(job, share.node);
  }
  const auto* ended = ended_attempt(before, job);
  if (ended == nullptr || ended->outcome->state != JobState::launch_failed ||
      !ended->outcome->detail.ends_with(broken_node)) {
    return;
  }
  failures_[ended->outcome->blamed_node].push_back(world_.scene.now());
  if (job.state == JobState::launch_failed || job.retries_used > before->retries_used) {
    world_.scene.violate(
        Promise::it_heals,
        "job " + to_text(job.ref()) + " pays for its node's fault: " + ended->outcome->detail);
  }
}

void Blame::check_trust(const Job& job, const std::string& node) {
  // Offers and reports cross each other, and a restart or a resume begins the count anew.
  constexpr int64_t extra_failures = 2;
  constexpr Duration in_flight = std::chrono::seconds{2};
  const auto calm = std::min(world_.controller().calm_for(), world_.machine(node).calm_for());
  const auto failures = std::ranges::count_if(failures_[node], [&](Duration at) {
    const auto age = world_.scene.now() - at;
    return in_flight < age && age + in_flight < calm;
  });
  if (failures < world_.configs.front().health.quarantine_after + extra_failures) return;
  world_.scene.violate(Promise::it_heals, "job " + to_text(job.ref()) + " is placed on " + node +
                                              ", which has failed " + counted(failures, "attempt") +
                                              " in a row");
}

}  // namespace troupe::simulation
