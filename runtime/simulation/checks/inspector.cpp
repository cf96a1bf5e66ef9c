#include "runtime/simulation/checks/inspector.hpp"

#include "protocol/records/codec.hpp"
#include "runtime/simulation/checks/changes.hpp"

namespace troupe::simulation {
namespace {

/// For messages on their way, and for the heartbeat at which a node's actor looks at its clock.
constexpr Duration leeway = std::chrono::seconds{15};

}  // namespace

void Inspector::begin_rounds() {
  auto& scene = world_.scene;
  const User auditor{.name = "root"};
  // A controller that has been replaced since it was asked may tell of the past.
  const auto epoch = world_.disk.epoch;
  world_.call(auditor, api::ListNodes{}, [this, epoch](api::Response response) {
    auto* list = std::get_if<api::NodeList>(&response);
    if (list == nullptr || epoch != world_.disk.epoch) return;
    nodes_ = std::move(list->nodes);
    for (const auto& status : nodes_) inspect_node(status);
  });
  for (const auto& [id, job] : world_.disk.jobs()) {
    if (job.outcome || (job.live_attempt() == nullptr && !scene.dice.percent(25))) continue;
    world_.call(auditor, api::ShowJob{{id}}, [this, epoch](const api::Response& response) {
      const auto* view = std::get_if<api::JobView>(&response);
      if (view != nullptr && epoch == world_.disk.epoch) inspect_job(view->job, view->wait);
    });
  }
  scene.agenda.after(scene.dice.seconds(4, 12), [this] { begin_rounds(); });
}

std::string Inspector::wait_of(JobId job) const {
  const auto found = waits_.find(job);
  return found == waits_.end() ? "it has given no reason" : found->second;
}

void Inspector::inspect_job(const Job& job, const Wait& wait) {
  if (job.outcome || job.version != world_.disk.record(job.id)->version) return;
  waits_[job.id] = wait.detail;
  const bool needs_reason = job.state != JobState::running && !job.array;
  if (wait.detail.empty() || !wait.since || (needs_reason && !wait.reason)) {
    object("job " + to_text(job.ref()) + " does not say what it waits for, and since when");
  }
  if (const auto* attempt = job.live_attempt()) inspect_attempt(job, *attempt, wait);
}

void Inspector::inspect_attempt(const Job& job, const Attempt& attempt, const Wait& wait) {
  const auto& timeouts = world_.timeouts();
  const auto now = world_.scene.now();
  const auto name = attempt_text(job.id, attempt);
  const auto overstays = [&](Duration span, const std::string& circumstance) {
    object(name + " has not moved on for " + to_text(span) + circumstance + ": " + wait.detail);
  };
  if (wait.reason && !wait.deadline) object(name + " waits with no deadline: " + wait.detail);

  auto calm = world_.controller().calm_for();
  const auto age = genesis + now - attempt.began(Stage::dispatch).value();
  // After a restart, the controller cannot know that user code has not begun, and must wait.
  if (calm > age && (wait.reason == WaitReason::dispatch || wait.reason == WaitReason::prolog)) {
    const auto waited = genesis + now - wait.since.value();
    const auto prolog = wait.reason == WaitReason::prolog ? timeouts.hook : Duration{};
    if (waited > timeouts.start + prolog + leeway / 3) overstays(waited, "");
  }
  const auto silence =
      std::min({calm, age, world_.machine(attempt.shares.front().node).down_for()});
  if (silence > timeouts.lost + leeway) overstays(silence, " in which its node was down");

  const auto* run = runs_.of({job.id, attempt.number});
  if (job.state == JobState::running && run != nullptr && run->is_alive) return;
  auto& sighting = sightings_[{job.id, attempt.number}];
  if (sighting.stage != attempt.stages.back().stage) sighting = {attempt.stages.back().stage, now};
  calm = std::min(calm, now - sighting.at);
  for (const auto& share : attempt.shares)
    calm = std::min(calm, world_.machine(share.node).calm_for());
  const auto grace =
      std::max(timeouts.kill, job.stop ? job.stop->grace.value_or(Duration{}) : Duration{});
  // The first node's epilog comes before the others'.
  if (calm > 2 * (timeouts.start + timeouts.hook) + grace + leeway)
    overstays(calm, " with no fault");
}

void Inspector::inspect_node(const NodeStatus& status) {
  const auto& machine = world_.machine(status.record.facts.name);
  const auto unresponsive = world_.timeouts().unresponsive;
  const auto calm = world_.controller().calm_for();
  const auto shown = "node " + machine.name() + " is shown as " +
                     std::string{name_of(status.record.power)} + " and " +
                     std::string{name_of(status.liveness)} + " (" + status.detail + ')';
  if (status.is_ready() && std::min(calm, machine.down_for()) > unresponsive + leeway) {
    object(shown + ", but has been down for " + to_text(machine.down_for()));
  }
  inspect_power(status);
  // A broken session may take that long to be noticed and replaced.
  if (std::min(calm, machine.calm_for()) < 3 * unresponsive + leeway) return;
  if (status.liveness != Liveness::responding || status.record.power == Power::off ||
      status.record.power == Power::booting) {
    object(shown + ", but its daemon has run well for " + to_text(machine.calm_for()));
  }
  for (const auto& config : world_.configs) {
    const bool is_in_force =
        encode(config) == world_.disk.documents.at(std::string{config_document});
    if (is_in_force && status.config_hash != hash_of(config)) {
      object("node " + machine.name() + " keeps a configuration that is no longer in force");
    }
  }
}

void Inspector::inspect_power(const NodeStatus& status) {
  if (status.record.power != Power::booting && status.record.power != Power::shutting_down) return;
  const auto& pool = world_.configs.front().power.at(status.pool);
  const auto waited =
      std::min(world_.controller().calm_for(), genesis + world_.scene.now() - status.since);
  if (waited >
      pool.resume_timeout + pool.suspend_timeout + world_.timeouts().unresponsive + leeway) {
    object("node " + status.record.facts.name + " has not moved on for " + to_text(waited) + ": " +
           status.detail);
  }
}

void Inspector::object(const std::string& facts) {
  world_.scene.violate(Promise::no_silent_wait, facts);
}

}  // namespace troupe::simulation
