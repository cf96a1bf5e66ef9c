#include "runtime/store/engine/payloads.hpp"

#include <algorithm>

#include "protocol/records/hashing.hpp"
#include "runtime/store/engine/decoding.hpp"

namespace troupe::sql {
namespace {

constexpr size_t kept_payloads = 8;

/// Cut to fit a signed column.
uint64_t hash_of(std::string_view bytes) { return fnv1a(bytes) >> 1; }

uint64_t store_blob(Database& database, std::string_view bytes) {
  if (bytes.empty()) return 0;
  const auto hash = hash_of(bytes);
  const auto id = database.number("SELECT id FROM blobs WHERE hash = ? AND bytes = ?", hash, bytes);
  if (id) return *id;
  const auto next = database.number("SELECT max(id) FROM blobs").value_or(0) + 1;
  database.run("INSERT INTO blobs VALUES (?, ?, ?)", next, hash, bytes);
  return next;
}

std::string read_blob(Database& database, uint64_t id, JobId job) {
  if (id == 0) return {};
  auto row = database.query("SELECT hash, bytes FROM blobs WHERE id = ?", id);
  // A garbled script must not run.
  if (!row.next() || row.number(0) != hash_of(row.bytes(1))) {
    throw database.damage("the script, environment or command of job " + std::to_string(job) +
                          " is not as it was submitted");
  }
  return std::string{row.bytes(1)};
}

Payload assemble(Database& database, const PayloadParts& parts, JobId job) {
  Payload payload{.script = read_blob(database, parts.script, job),
                  .environment = read_blob(database, parts.environment, job)};
  if (parts.tasks != 0) {
    const auto tasks = read_blob(database, parts.tasks, job);
    payload.tasks = decode_stored<std::vector<Task>>(database, tasks, "the tasks of job", job);
  }
  return payload;
}

}  // namespace

PayloadParts PayloadWriter::write(Database& database, const Payload& payload) {
  const auto id_of = [&](std::string Payload::*part, uint64_t last_id) {
    const bool is_repeat = last_ != nullptr && last_->*part == payload.*part;
    return is_repeat ? last_id : store_blob(database, payload.*part);
  };
  last_parts_ = {id_of(&Payload::script, last_parts_.script),
                 id_of(&Payload::environment, last_parts_.environment),
                 payload.tasks.empty() ? 0 : store_blob(database, encode(payload.tasks))};
  last_ = &payload;
  return last_parts_;
}

std::shared_ptr<const Payload> PayloadReader::read(Database& database, JobId job) {
  auto row = database.query(
      "SELECT script, environment, tasks FROM jobs WHERE id = ? AND array_id = 0", job);
  if (!row.next()) return nullptr;
  const PayloadParts parts{row.number(0), row.number(1), row.number(2)};
  const auto kept = std::ranges::find(recent_, parts, &Entry::parts);
  if (kept != recent_.end()) return kept->payload;
  recent_.push_front({parts, std::make_shared<const Payload>(assemble(database, parts, job))});
  if (recent_.size() > kept_payloads) recent_.pop_back();
  return recent_.front().payload;
}

}  // namespace troupe::sql
