#include "runtime/store/engine/lookup.hpp"

#include "runtime/store/engine/decoding.hpp"

namespace troupe::sql {
namespace {

std::optional<Job> recorded_job(Database& database, JobId id) {
  auto row = database.query("SELECT record FROM jobs WHERE id = ?", id);
  if (!row.next()) return std::nullopt;
  return decode_job(database, id, row.bytes(0));
}

/// The nearest record before an element is its array's or a sibling's.
std::optional<Job> array_around(Database& database, JobId element) {
  auto row = database.query(
      "SELECT coalesce(nullif(array_id, 0), id), last_id FROM jobs"
      " WHERE id < ? ORDER BY id DESC LIMIT 1",
      element);
  if (!row.next() || row.number(1) < element) return std::nullopt;
  return recorded_job(database, row.number(0));
}

std::optional<Job> find_by_id(Database& database, JobId id) {
  if (auto job = recorded_job(database, id)) return job;
  const auto array = array_around(database, id);
  if (!array) return std::nullopt;
  return element_of(*array, id);
}

void add_to(ArrayTally& tally, JobState state, uint64_t count) {
  if (count > 0) tally.by_state[std::string{name_of(state)}] += count;
}

}  // namespace

Job decode_job(const Database& database, JobId id, std::string_view record) {
  return decode_stored<Job>(database, record, "job", id);
}

std::optional<Job> find_job(Database& database, const JobRef& job) {
  if (!job.index) return find_by_id(database, job.id);
  const auto array = recorded_job(database, job.id);
  if (!array || !array->spec.array) return std::nullopt;
  const auto id = array->spec.array->element_id(job.id, *job.index);
  if (!id) return std::nullopt;
  if (auto element = recorded_job(database, *id)) return element;
  return element_of(*array, *id);
}

std::optional<JobId> find_by_key(Database& database, uint32_t uid, std::string_view key) {
  return database.number("SELECT id FROM jobs INDEXED BY keys WHERE uid = ? AND key = ?", uid, key);
}

std::optional<JobId> find_namesake(Database& database, uint32_t uid, std::string_view name,
                                   JobId before) {
  return database.number(
      "SELECT id FROM jobs INDEXED BY namesakes WHERE ended = 0 AND array_id = 0"
      " AND uid = ? AND name = ? AND id < ? ORDER BY id DESC LIMIT 1",
      uid, name, before);
}

std::optional<ArrayTally> tally_of(Database& database, const Job& job) {
  if (!job.array) return std::nullopt;
  auto tally = recorded_tally(database, job.id);
  add_to(tally, JobState::pending, job.array->unstarted.size());
  add_to(tally, JobState::cancelled, job.array->withdrawn.size());
  return tally;
}

ArrayTally recorded_tally(Database& database, JobId array) {
  auto row = database.query("SELECT record FROM tallies WHERE array_id = ?", array);
  if (!row.next()) return {};
  return decode_stored<ArrayTally>(database, row.bytes(0), "the tally of job", array);
}

ElementCensus take_census(Database& database, JobId array) {
  ElementCensus census{.tally = recorded_tally(database, array)};
  auto rows = database.query(
      "SELECT id, ended, state FROM jobs WHERE id > ?1 AND id <= ?2 AND array_id = ?1", array,
      last_id_of(database, array));
  while (rows.next()) {
    const bool ended = rows.number(1) != 0;
    const bool succeeded = rows.bytes(2) == name_of(JobState::succeeded);
    auto& group = !ended ? census.unfinished : succeeded ? census.succeeded : census.unsuccessful;
    group.add(rows.number(0));
  }
  if (!census.unsuccessful.empty()) {
    census.first_unsuccessful = recorded_job(database, census.unsuccessful.runs.front().begin);
  }
  return census;
}

JobId last_id_of(Database& database, JobId job) {
  return database.number("SELECT last_id FROM jobs WHERE id = ?", job).value_or(0);
}

JobId last_id_up_to(Database& database, JobId job) {
  return database.number("SELECT last_id FROM jobs WHERE id <= ? ORDER BY id DESC LIMIT 1", job)
      .value_or(0);
}

}  // namespace troupe::sql
