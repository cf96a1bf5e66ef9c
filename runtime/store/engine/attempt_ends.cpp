#include "runtime/store/engine/attempt_ends.hpp"

#include <algorithm>

#include "protocol/records/labels.hpp"
#include "runtime/store/engine/lookup.hpp"

namespace troupe::sql {
namespace {

HookedAttempt ended_attempt(Database& database, JobId id, uint64_t place) {
  auto job = find_job(database, {id});
  if (!job || place > job->attempts.size()) {
    throw database.damage("an event ends an attempt that job " + std::to_string(id) + " never had");
  }
  auto& attempt = job->attempts[place - 1];
  return {.attempt = {id, attempt.number},
          .job = job->ref(),
          .owner = std::move(job->owner),
          .name = std::move(job->spec.name),
          .partition = std::move(job->spec.policies.partition),
          .shares = std::move(attempt.shares),
          .outcome = std::move(attempt.outcome),
          .account = std::move(job->spec.policies.account),
          .qos = std::move(job->spec.policies.qos),
          .started_at = attempt.began(Stage::running),
          .ended_at = attempt.ended_at,
          .reservation = std::move(job->spec.policies.reservation),
          .element = job->element,
          .streams = std::move(job->spec.streams),
          .comment = job->spec.label(labels::comment)};
}

}  // namespace

uint64_t last_sequence_in(Database& database) {
  return database.number("SELECT max(sequence) FROM events").value_or(0);
}

// An index would cost every commit a page, whereas a reader passes over each event only once.
EndPage list_attempt_ends(Database& database, uint64_t after, size_t limit) {
  EndPage page{.read_to = after};
  auto rows = database.query(
      "SELECT sequence, job, ends FROM events WHERE sequence > ? AND ends > 0"
      " ORDER BY sequence LIMIT ?",
      after, limit);
  while (rows.next()) {
    page.read_to = rows.number(0);
    page.ends.emplace_back(page.read_to, ended_attempt(database, rows.number(1), rows.number(2)));
  }
  if (page.ends.size() < limit) page.read_to = std::max(after, last_sequence_in(database));
  return page;
}

}  // namespace troupe::sql
