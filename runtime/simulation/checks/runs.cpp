#include "runtime/simulation/checks/runs.hpp"

#include "actors/node/health.hpp"
#include "protocol/records/codec.hpp"
#include "runtime/simulation/checks/changes.hpp"

namespace troupe::simulation {

const Runs::Run* Runs::of(const AttemptId& attempt) const {
  const auto found = runs_.find(attempt);
  return found == runs_.end() ? nullptr : &found->second;
}

void Runs::on_process_start(const std::string& node, const LaunchSpec& launch) {
  auto& scene = world_.scene;
  const auto id = launch.step.attempt;
  if (id.job == probe_job) return;
  const auto starts = "attempt " + to_text(id) + " starts on " + node;
  if (const auto [earlier, is_new] = runs_.try_emplace(id, Run{node}); !is_new) {
    return scene.violate(Promise::no_double_run,
                         starts + ", and has run on " + earlier->second.node);
  }
  const auto* job = world_.disk.record(id.job);
  if (job == nullptr || job->attempts.size() < id.number) {
    return scene.violate(Promise::nothing_is_lost, starts + " but is not on disk");
  }
  const auto& attempt = job->attempts[id.number - 1];
  if (attempt.shares.front().node != node || encode(attempt.shares) != encode(launch.shares)) {
    scene.violate(Promise::no_double_booking, starts + " with other shares than it has booked");
  }
  if (attempt.outcome && attempt.outcome->state != JobState::lost) {
    scene.violate(Promise::no_double_run, starts + " after its end: " + attempt.outcome->detail);
  }
  check_lease(*job, id);
}

void Runs::check_lease(const Job& job, const AttemptId& started) {
  if (!job.spec.policies.stop_after_disconnect || once_ended_.contains(job.id)) return;
  for (const auto& attempt : job.attempts) {
    const auto* run = of({job.id, attempt.number});
    if (attempt.number == started.number || run == nullptr || !run->is_alive) continue;
    world_.scene.violate(Promise::no_double_run, "attempt " + to_text(started) + " starts while " +
                                                     attempt_text(job.id, attempt) + " runs on " +
                                                     run->node +
                                                     ", in spite of --stop-after-disconnect");
  }
}

void Runs::on_process_end(const AttemptId& attempt, bool succeeded) {
  if (attempt.job == probe_job) return;
  auto& run = runs_.at(attempt);
  run.is_alive = false;
  run.succeeded = succeeded;
}

void Runs::on_write(const Job* before, const JobWrite& write) {
  const auto& job = write.job;
  if (job.outcome) once_ended_.insert(job.id);
  const auto* live = job.live_attempt();
  if (job.state == JobState::running && live != nullptr && of({job.id, live->number}) == nullptr) {
    world_.scene.violate(Promise::no_silent_wait,
                         attempt_text(job.id, *live) + " is shown as running, but has no process");
  }
  const auto* ended = ended_attempt(before, job);
  if (ended == nullptr) return;
  if (ended->outcome->state == JobState::lost) return check_loss(job, *ended);
  if (const auto* run = of({job.id, ended->number}); run != nullptr && run->is_alive) {
    world_.scene.violate(
        Promise::no_double_booking,
        attempt_text(job.id, *ended) + " frees its share while it still runs on " + run->node);
  }
}

/// A controller that pauses or restarts may cost only jobs with leases their runs.
void Runs::check_loss(const Job& job, const Attempt& attempt) {
  // An offer may have waited for a full disk, and a node's earlier silence may only now have told.
  const auto span = genesis + world_.scene.now() - attempt.began(Stage::dispatch).value() +
                    3 * world_.timeouts().lost;
  const auto was_calm = [&](const Machine& machine) { return machine.calm_for() > span; };
  if (job.spec.policies.stop_after_disconnect && !was_calm(world_.controller())) return;
  for (const auto& share : attempt.shares) {
    if (!was_calm(world_.machine(share.node))) return;
  }
  world_.scene.violate(Promise::no_double_run,
                       attempt_text(job.id, attempt) +
                           " is given up, though its nodes are well: " + attempt.outcome->detail);
}

}  // namespace troupe::simulation
