#include "runtime/simulation/world/scene.hpp"

#include "protocol/records/hashing.hpp"
#include "protocol/records/text.hpp"

namespace troupe::simulation {

void Scene::note(std::string_view who, std::string_view what) {
  constexpr size_t time_width = 11;
  constexpr size_t subject_end = 24;
  if (violation_) return;
  auto line = moment_text(now());
  line.insert(0, time_width - std::min(line.size(), time_width), ' ').append("  ").append(who);
  line.resize(std::max(line.size(), subject_end), ' ');
  line.append(" ").append(what);
  hash_ = fnv1a(line, hash_);
  if (narrator_) narrator_(printable(line));
}

void Scene::violate(Promise promise, std::string facts) {
  if (violation_) return;
  Violation violation{promise, now(), std::move(facts)};
  note("VIOLATION", verdict_text(violation));
  violation_ = std::move(violation);
}

std::string process_text(const StepId& step) {
  return (step.number == 0 ? "" : step_text(step.number) + " of ") + to_text(step.attempt);
}

}  // namespace troupe::simulation
