#include "runtime/store/engine/batch.hpp"

#include <algorithm>

#include "protocol/records/codec.hpp"
#include "runtime/store/engine/lookup.hpp"

namespace troupe::sql {
namespace {

Usage usage_of(const Job& job) {
  Usage usage;
  for (const auto& attempt : job.attempts) usage += attempt.usage;
  return usage;
}

std::span<const JobWrite> new_elements(const Change& change) {
  return std::span{change.jobs}.subspan(1);
}

}  // namespace

WriteResult Batch::apply(const Change& change) {
  if (change.jobs.empty()) return {};
  const Job& job = change.jobs.front().job;
  if (const auto holder = holder_of_key(change); holder && *holder != job.id) {
    return {.status = WriteStatus::duplicate, .existing = *holder};
  }
  const auto record = encode(job);
  const auto previous = previous_of(job, record);
  if (previous && previous->same_record) return {};
  if (job.version != (previous ? previous->version : 0) + 1 || !ids_are_free(change)) {
    return {.status = WriteStatus::conflict};
  }
  if (change.payload && !takes_submissions_) {
    return {.status = WriteStatus::failed, .cause = disk_full_error(database_.name()).what()};
  }
  if (previous && previous->ended && job.element &&
      last_id_of(database_, job.element->array) == 0) {
    return {.status = WriteStatus::failed, .cause = "its array is being purged from the history"};
  }

  if (previous) {
    update(job, record, *previous);
  } else if (change.payload) {
    insert(job, record, change.key, payloads_.write(database_, *change.payload));
  } else {
    insert(job, record);
  }
  for (const auto& element : new_elements(change)) insert(element.job, encode(element.job));
  for (const auto& write : change.jobs) append_events(write);
  return {};
}

void Batch::finish() {
  for (const auto& [array, tally] : tallies_) {
    database_.run(
        "INSERT INTO tallies VALUES (?1, ?2) ON CONFLICT (array_id) DO UPDATE SET record = ?2",
        array, encode(tally));
  }
}

std::optional<Batch::Previous> Batch::previous_of(const Job& job, std::string_view record) {
  auto row = database_.query(
      "SELECT version, state, ended, cpu_micros, name, record FROM jobs WHERE id = ?", job.id);
  if (!row.next()) return std::nullopt;
  return Previous{.version = row.number(0),
                  .state = std::string{row.bytes(1)},
                  .ended = row.number(2) != 0,
                  .cpu = Duration{row.number(3)},
                  .same_name = row.bytes(4) == job.spec.name,
                  .same_record = row.bytes(5) == record};
}

std::optional<JobId> Batch::holder_of_key(const Change& change) {
  if (!change.payload || change.key.empty()) return std::nullopt;
  return find_by_key(database_, change.jobs.front().job.owner.uid, change.key);
}

/// Whether the jobs that the change brings into being would get ids that no other job has.
bool Batch::ids_are_free(const Change& change) {
  const Job& job = change.jobs.front().job;
  if (job.version == 1 && !job.element && last_id_up_to(database_, job.family_end()) >= job.id) {
    return false;
  }
  return std::ranges::all_of(new_elements(change), [&](const JobWrite& element) {
    return element.job.version == 1 && last_id_of(database_, element.job.id) == 0;
  });
}

void Batch::insert(const Job& job, std::string_view record, std::string_view key,
                   const PayloadParts& payload) {
  database_.run("INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", job.id,
                job.element ? job.element->array : 0, job.family_end(), job.version, job.state,
                is_final(job.state), usage_of(job).cpu.count(), job.owner.uid, job.owner.name,
                job.spec.name, Value::unless_empty(key), payload.script, payload.environment,
                payload.tasks, record);
  count(job, nullptr);
}

void Batch::update(const Job& job, std::string_view record, const Previous& previous) {
  const auto cpu = usage_of(job).cpu.count();
  const bool ended = is_final(job.state);
  // Setting an indexed column rewrites its index entries, even if the value stays.
  if (ended == previous.ended && previous.same_name) {
    database_.run("UPDATE jobs SET version = ?, state = ?, cpu_micros = ?, record = ? WHERE id = ?",
                  job.version, job.state, cpu, record, job.id);
  } else {
    database_.run(
        "UPDATE jobs SET version = ?, state = ?, cpu_micros = ?, record = ?, ended = ?, name = ?"
        " WHERE id = ?",
        job.version, job.state, cpu, record, ended, job.spec.name, job.id);
  }
  count(job, &previous);
}

void Batch::append_events(const JobWrite& write) {
  // An event does not name the attempt that it ends, and the record is as the last event left it.
  const auto& job = write.job;
  auto ended = std::ssize(job.attempts) - (job.live_attempt() != nullptr ? 1 : 0) -
               std::ranges::count_if(write.events, &JobEvent::ends_an_attempt);
  for (const auto& event : write.events) {
    database_.run("INSERT INTO events (job, ends, record) VALUES (?, ?, ?)", job.id,
                  event.ends_an_attempt() ? ++ended : 0, encode(event));
  }
}

void Batch::count(const Job& job, const Previous* previous) {
  if (!job.element) return;
  const auto [entry, is_new] = tallies_.try_emplace(job.element->array);
  auto& tally = entry->second;
  if (is_new) tally = recorded_tally(database_, job.element->array);
  ++tally.by_state[std::string{name_of(job.state)}];
  tally.usage += usage_of(job);
  if (previous == nullptr) return;
  if (--tally.by_state[previous->state] == 0) tally.by_state.erase(previous->state);
  tally.usage.cpu -= previous->cpu;
}

}  // namespace troupe::sql
