#include "runtime/store/engine/attempt_ends.hpp"

namespace troupe {
namespace {

/// The event does not name its attempt, and the job may have had others since. So count.
size_t attempts_before(const JobEvent& end, StorageReader& storage) {
  size_t count = 0;
  for (std::optional<uint64_t> after = 0; after;) {
    const auto page = storage.events(end.job, *after);
    for (const auto& earlier : page.events) {
      if (earlier.sequence == end.sequence) return count;
      if (std::holds_alternative<event::AttemptEnded>(earlier.what)) ++count;
    }
    after = page.next;
  }
  return count;
}

HookedAttempt attempt_ended_by(const JobEvent& end, StorageReader& storage) {
  const auto job = storage.find({end.job});
  const size_t index = job && job->attempts.size() > 1 ? attempts_before(end, storage) : 0;
  if (!job || index >= job->attempts.size()) {
    throw StoreError{"the store is damaged: event " + std::to_string(end.sequence) +
                     " ends an attempt that job " + std::to_string(end.job) + " never had"};
  }
  const auto& attempt = job->attempts[index];
  return {.attempt = {job->id, attempt.number},
          .job = job->ref(),
          .owner = job->owner,
          .name = job->spec.name,
          .partition = job->spec.policies.partition,
          .shares = attempt.shares,
          .outcome = std::get<event::AttemptEnded>(end.what).outcome};
}

}  // namespace

EndPage attempt_ends(StorageReader& storage, uint64_t after, size_t most_events) {
  EndPage page{.read_to = after};
  for (const auto& event : storage.events_after(after, most_events)) {
    page.read_to = event.sequence;
    if (!std::holds_alternative<event::AttemptEnded>(event.what)) continue;
    page.ends.emplace_back(event.sequence, attempt_ended_by(event, storage));
  }
  return page;
}

}  // namespace troupe
