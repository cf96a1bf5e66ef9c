#include "protocol/records/job.hpp"

#include <algorithm>

namespace troupe {

std::optional<Instant> Attempt::began(Stage stage) const {
  const auto found = std::ranges::find(stages, stage, &StageStart::stage);
  return found == stages.end() ? std::nullopt : std::optional{found->at};
}

JobRef Job::ref() const { return element ? JobRef{element->array, element->index} : JobRef{id}; }

JobId Job::family_end() const {
  if (element) return element->array + element->count;
  return id + (spec.array ? spec.array->size() : 0);
}

const Attempt* Job::live_attempt() const {
  return attempts.empty() || attempts.back().outcome ? nullptr : &attempts.back();
}

bool Job::is_queued() const {
  if (held || awaits_dependencies || not_before) return false;
  return array ? array->unstarted != array->blocked : state == JobState::pending;
}

Job element_of(const Job& array, JobId id) {
  const auto& indices = array.spec.array.value();
  const auto& progress = array.array.value();
  const IndexRange extent{indices.ranges.front().first, indices.ranges.back().last,
                          indices.ranges.front().step};
  Job job{.id = id,
          .owner = array.owner,
          .spec = array.spec,
          .element = Membership{array.id, indices.index_of(array.id, id), indices.size(), extent},
          .submitted_at = array.submitted_at,
          .since = array.since};
  job.spec.array.reset();
  if (progress.withdrawn.contains(id)) {
    job.state = JobState::cancelled;
    job.outcome = Outcome{.state = job.state,
                          .detail = progress.withdrawal_detail,
                          .cancelled_by = progress.withdrawn_by};
  } else {
    job.held = array.held;
    job.hold_binds_owner = array.hold_binds_owner;
    job.awaits_dependencies = array.awaits_dependencies || progress.blocked.contains(id);
    if (progress.stranded.contains(id)) job.stranded_by = array.stranded_by;
    job.not_before = array.not_before;
  }
  return job;
}

uint64_t ArrayTally::count(JobState state) const {
  const auto found = by_state.find(name_of(state));
  return found == by_state.end() ? 0 : found->second;
}

}  // namespace troupe
