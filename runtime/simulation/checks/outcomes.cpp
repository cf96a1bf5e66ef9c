#include "runtime/simulation/checks/outcomes.hpp"

#include "actors/job/apply.hpp"
#include "actors/node/health.hpp"
#include "protocol/records/codec.hpp"
#include "runtime/simulation/checks/changes.hpp"

namespace troupe::simulation {

std::optional<AttemptId> Outcomes::untold_end() const {
  return untold_.empty() ? std::nullopt : std::optional{*untold_.begin()};
}

void Outcomes::on_write(const Job* before, const JobWrite& write) {
  const auto& job = write.job;
  if (before != nullptr) check_events(*before, write);
  if (placed_attempt(before, job) != nullptr) check_dependencies(job);
  if (const auto* ended = ended_attempt(before, job)) {
    check_claim({job.id, ended->number}, *ended->outcome, "the record says");
    if (!world_.configs.front().hooks.job_ended.empty()) untold_.insert({job.id, ended->number});
  }
  if (job.state == JobState::succeeded || (job.outcome && exit_code(*job.outcome) == 0)) {
    check_success(job);
  }
}

void Outcomes::on_hook(Hook hook, const HookedAttempt& about) {
  if (hook == Hook::job_ended) untold_.erase(about.attempt);
  if (hook == Hook::prolog || about.attempt.job == probe_job) return;
  const auto name = "the hook " + std::string{name_of(hook)};
  if (about.outcome) return check_claim(about.attempt, *about.outcome, name + " is told");
  world_.scene.violate(Promise::no_false_success,
                       name + " is told no outcome of attempt " + to_text(about.attempt));
}

void Outcomes::check_claim(const AttemptId& attempt, const Outcome& outcome,
                           const std::string& claimant) {
  if (outcome.state != JobState::succeeded && exit_code(outcome) != 0) return;
  const auto* run = runs_.of(attempt);
  if (run != nullptr && run->succeeded) return;
  const auto* truth = run == nullptr  ? "it never ran"
                      : run->is_alive ? "it still runs"
                                      : "its process did not succeed";
  world_.scene.violate(Promise::no_false_success, claimant + " that attempt " + to_text(attempt) +
                                                      " has the exit code 0, but " + truth);
}

void Outcomes::check_success(const Job& job) {
  once_succeeded_.insert(job.id);
  if (!job.spec.array) {
    return check_claim({job.id, static_cast<uint32_t>(job.attempts.size())}, {JobState::succeeded},
                       "the job's outcome says");
  }
  for (auto element = job.id + 1; element <= job.id + job.spec.array->size(); ++element) {
    if (once_succeeded_.contains(element)) continue;
    world_.scene.violate(Promise::no_false_success, "array " + std::to_string(job.id) +
                                                        " has succeeded, but not its element " +
                                                        std::to_string(element));
  }
}

void Outcomes::check_dependencies(const Job& job) {
  const auto& [terms, any] = job.spec.policies.dependencies;
  for (const auto& term : terms) {
    const bool by_twin = term.kind == DependencyKind::aftercorr;
    if ((any && terms.size() > 1) || (term.kind != DependencyKind::afterok && !by_twin)) continue;
    auto needed = by_twin && job.element && !term.job.index
                      ? world_.disk.find({term.job.id, job.element->index})
                      : std::nullopt;
    if (!needed) needed = world_.disk.find(term.job);
    if (needed && once_succeeded_.contains(needed->id)) continue;
    world_.scene.violate(Promise::no_false_success, "job " + to_text(job.ref()) +
                                                        " is placed, but its dependency " +
                                                        to_text(term) + " has never held");
  }
}

void Outcomes::check_events(Job record, const JobWrite& write) {
  for (const auto& event : write.events) apply(event, record);
  record.version = write.job.version;
  if (encode(record) == encode(write.job)) return;
  world_.scene.violate(Promise::nothing_is_lost, "the events of job " + to_text(record.ref()) +
                                                     " do not add up to its record");
}

}  // namespace troupe::simulation
