#include "runtime/store/engine/purge.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "protocol/records/consumption.hpp"
#include "protocol/records/text.hpp"
#include "runtime/store/engine/attempt_ends.hpp"
#include "runtime/store/engine/decoding.hpp"
#include "runtime/store/engine/listing.hpp"
#include "runtime/store/engine/lookup.hpp"

namespace troupe::sql {
namespace {

constexpr size_t rows_per_step = 1000;
constexpr size_t removals_per_step = 100;
/// An event that lies further ahead was stamped by a wrong clock, and must not hold up the rest.
constexpr Duration plausible_lead = std::chrono::days{1};

/// What the events of jobs and of nodes have in common.
struct Stamped {
  Instant at;
  TROUPE_RECORD(Stamped, at)
};

/// How far all have come that follow the attempts' ends: the usage, and those with a cursor.
uint64_t ends_read_to(Database& database) {
  const auto usage = list_documents(database, "history");
  const auto stored = usage.find("history");
  if (stored == usage.end()) return 0;
  auto least = decode_stored<History>(database, stored->second, "the usage, record", 1).read_to;
  for (const auto& [name, bytes] : list_documents(database, "cursor/")) {
    least = std::min(least, parse_number<uint64_t>(bytes).value_or(least));
  }
  return least;
}

}  // namespace

Purge::Purge(Database& database, Instant before, Instant now)
    : database_{database},
      before_{before},
      now_{now},
      gaps_{gaps_in(database)},
      caught_up_to_{last_sequence_in(database)},
      is_blob_used_(database.number("SELECT max(id) FROM blobs").value_or(0)) {}

bool Purge::step() {
  static constexpr std::array phases{&Purge::find_horizon, &Purge::note_unfinished,
                                     &Purge::remove_jobs, &Purge::remove_events,
                                     &Purge::remove_blobs};
  if (catch_up()) return true;
  const auto before = encode(gaps_);
  const bool has_more = (this->*phases.at(phase_))();
  if (const auto after = encode(gaps_); after != before)
    save_document(database_, gaps_document, after);
  if (has_more) return true;
  position_ = 0;
  return ++phase_ < phases.size() && horizon_ > 0;
}

bool Purge::catch_up() {
  auto rows = database_.query(
      "SELECT sequence, job, ended, jobs.record, script, environment, tasks"
      " FROM events JOIN jobs ON id = job WHERE sequence > ? ORDER BY sequence LIMIT ?",
      caught_up_to_, rows_per_step);
  size_t count = 0;
  for (JobId previous = 0; rows.next(); ++count) {
    caught_up_to_ = rows.number(0);
    if (std::exchange(previous, rows.number(1)) == rows.number(1)) continue;
    if (rows.number(2) == 0) note_dependencies(rows.number(1), rows.bytes(3));
    note_blobs(rows, 4);
  }
  return count == rows_per_step;
}

void Purge::note_dependencies(JobId id, std::string_view record) {
  const auto job = decode_job(database_, id, record);
  for (const auto& term : job.spec.policies.dependencies.terms) depended_on_.insert(term.job.id);
}

void Purge::note_blobs(const Rows& row, int first_column) {
  for (int column = first_column; column < first_column + 3; ++column) {
    if (const auto id = row.number(column); id < is_blob_used_.size()) is_blob_used_[id] = true;
  }
}

// Events are only nearly in the order of time, so this stops at the first that must stay. The last
// event always does, since the next one's number follows from it.
bool Purge::find_horizon() {
  const auto read_to = ends_read_to(database_);
  auto rows = database_.query(
      "SELECT sequence, ends, record FROM events WHERE sequence > ? AND sequence < ?"
      " ORDER BY sequence LIMIT ?",
      horizon_, last_sequence_in(database_), rows_per_step);
  size_t count = 0;
  for (; rows.next(); ++count) {
    const auto sequence = rows.number(0);
    const auto at = decode_stored<Stamped>(database_, rows.bytes(2), "event", sequence).at;
    if (at >= before_ && at < now_ + plausible_lead) return false;
    if (rows.number(1) > 0 && sequence > read_to) return false;
    horizon_ = sequence;
  }
  return count == rows_per_step;
}

bool Purge::note_unfinished() {
  auto rows = database_.query(
      "SELECT id, record FROM jobs INDEXED BY unfinished WHERE ended = 0 AND id > ?"
      " ORDER BY id LIMIT ?",
      position_, rows_per_step);
  size_t count = 0;
  for (; rows.next(); ++count) {
    position_ = rows.number(0);
    note_dependencies(position_, rows.bytes(1));
  }
  return count == rows_per_step;
}

/// An array goes before its elements, which no one can then bring back to life.
bool Purge::is_needed(JobId id, JobId array, JobId last_id) {
  if (array != 0) return last_id_of(database_, array) != 0;
  // The next id follows from the last job.
  return depended_on_.contains(id) ||
         !database_.number("SELECT id FROM jobs WHERE id > ? ORDER BY id LIMIT 1", last_id) ||
         database_.number(
             "SELECT id FROM jobs INDEXED BY unfinished WHERE ended = 0 AND id > ? AND id <= ?"
             " ORDER BY id LIMIT 1",
             id, last_id);
}

bool Purge::remove_jobs() {
  auto rows = database_.query(
      "SELECT id, array_id, last_id, ended, script, environment, tasks,"
      " (SELECT max(sequence) FROM events WHERE job = id)"
      " FROM jobs WHERE id > ? ORDER BY id LIMIT ?",
      position_, rows_per_step);
  std::vector<JobId> doomed;
  size_t count = 0;
  for (; doomed.size() < removals_per_step && rows.next(); ++count) {
    const auto id = position_ = rows.number(0);
    const auto array = rows.number(1);
    const auto last_event = rows.number(7);
    const bool follows_its_array = std::ranges::binary_search(doomed, array);
    if (rows.number(3) == 0 || last_event > horizon_ ||
        (!follows_its_array && is_needed(id, array, rows.number(2)))) {
      note_blobs(rows, 4);
      continue;
    }
    doomed.push_back(id);
    gaps_.last_purged_job = std::max(gaps_.last_purged_job, rows.number(2));
    gaps_.last_purged_event = std::max(gaps_.last_purged_event, last_event);
  }
  for (const auto id : doomed) {
    database_.run("DELETE FROM jobs WHERE id = ?", id);
    database_.run("DELETE FROM tallies WHERE array_id = ?", id);
  }
  return count == rows_per_step || doomed.size() == removals_per_step;
}

bool Purge::remove_events() {
  auto rows = database_.query(
      "SELECT sequence, (SELECT count(*) FROM jobs WHERE id = job) FROM events"
      " WHERE sequence > ? AND sequence <= ? ORDER BY sequence LIMIT ?",
      position_, horizon_, rows_per_step);
  const auto after = position_;
  size_t count = 0;
  for (; rows.next(); ++count) {
    position_ = rows.number(0);
    if (rows.number(1) == 0) gaps_.last_purged_event = std::max(gaps_.last_purged_event, position_);
  }
  database_.run(
      "DELETE FROM events WHERE sequence > ? AND sequence <= ?"
      " AND NOT EXISTS (SELECT 1 FROM jobs WHERE id = job)",
      after, position_);
  return count == rows_per_step;
}

bool Purge::remove_blobs() {
  std::vector<uint64_t> ids;
  for (auto rows =
           database_.query("SELECT id FROM blobs WHERE id > ? AND id < ? ORDER BY id LIMIT ?",
                           position_, is_blob_used_.size(), removals_per_step);
       rows.next();) {
    ids.push_back(position_ = rows.number(0));
  }
  for (const auto id : ids) {
    if (!is_blob_used_[id]) database_.run("DELETE FROM blobs WHERE id = ?", id);
  }
  return ids.size() == removals_per_step;
}

}  // namespace troupe::sql
