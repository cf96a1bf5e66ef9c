#include "runtime/store/engine/format.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "runtime/posix/fd.hpp"

namespace troupe::sqlite {
namespace {

// Each index costs every commit a page, so there are few, and most hold only unfinished jobs. None
// finds an array's elements: they have the ids from the array's own up to `last_id`.
//
// The next id and the next sequence number follow from the last rows, so those must never go.
const char* const schema = R"(
  CREATE TABLE cluster (id TEXT NOT NULL, epoch INTEGER NOT NULL);
  INSERT INTO cluster VALUES (lower(hex(randomblob(16))), 0);

  CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    array_id INTEGER NOT NULL,  -- 0 unless this is an element
    last_id INTEGER NOT NULL,   -- of the array that this is or belongs to, else its own
    version INTEGER NOT NULL,
    state TEXT NOT NULL,
    ended INTEGER NOT NULL,
    cpu_micros INTEGER NOT NULL,
    uid INTEGER NOT NULL,
    user BLOB NOT NULL,
    name BLOB NOT NULL,
    key BLOB,
    script INTEGER NOT NULL,    -- these three are blobs' ids, or 0 for nothing
    environment INTEGER NOT NULL,
    tasks INTEGER NOT NULL,
    record BLOB NOT NULL);
  CREATE INDEX unfinished ON jobs (id) WHERE ended = 0;
  CREATE INDEX active ON jobs (id) WHERE ended = 0 AND state <> 'pending';
  CREATE INDEX namesakes ON jobs (uid, name) WHERE ended = 0 AND array_id = 0;
  CREATE UNIQUE INDEX keys ON jobs (uid, key) WHERE key IS NOT NULL;

  CREATE TABLE events (
    sequence INTEGER PRIMARY KEY,
    job INTEGER NOT NULL,       -- 0 for a node's event
    ends INTEGER NOT NULL,      -- which of its job's attempts, counted from 1; else 0
    record BLOB NOT NULL);
  CREATE INDEX events_by_job ON events (job);

  CREATE TABLE blobs (id INTEGER PRIMARY KEY, hash INTEGER NOT NULL, bytes BLOB NOT NULL);
  CREATE INDEX blobs_by_hash ON blobs (hash);

  CREATE TABLE tallies (array_id INTEGER PRIMARY KEY, record BLOB NOT NULL);
  CREATE TABLE nodes (name BLOB PRIMARY KEY, record BLOB NOT NULL);
  CREATE TABLE documents (name BLOB PRIMARY KEY, bytes BLOB NOT NULL);
)";

std::string pragma(const std::string& name, uint64_t value) {
  return "PRAGMA " + name + " = " + std::to_string(value) + ";";
}

}  // namespace

void write_empty_store(const std::string& path) {
  // SQLite gives the log and its index the mode of this file.
  if (!Fd{::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)}) throw_errno(path);
  Database database{path, Mode::write};
  database.run_script(pragma("page_size", page_bytes) +
                      "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;" +
                      pragma("application_id", application_id) +
                      pragma("user_version", format_version) + schema +
                      "COMMIT; PRAGMA journal_mode = WAL;");
}

void sync(const std::string& path) {
  const Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file || ::fsync(file.get()) != 0) throw_errno(path);
}

std::string database_path(const std::string& folder) { return folder + "/troupe.db"; }

std::string log_path(const std::string& database_path) { return database_path + "-wal"; }

void create_if_absent(const std::string& folder) {
  const auto path = database_path(folder);
  try {
    if (std::filesystem::exists(path)) return;
    if (std::filesystem::exists(log_path(path))) {
      throw damage_error(path, "the file is missing, though its log is there");
    }
    if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) throw_errno(folder);
    if (::chmod(folder.c_str(), 0700) != 0) throw_errno(folder);
    const auto draft = path + ".new";
    write_empty_store(draft);
    sync(draft);
    std::filesystem::rename(draft, path);
    sync(folder);
    sync(folder + "/..");
  } catch (const std::system_error& error) {
    throw Error{"cannot set up the store " + path + ": " + error.what()};
  }
}

void check_marks(const std::string& path, uint64_t application, uint64_t version) {
  if (application != application_id) {
    throw Error{"the store " + path +
                " is another program's database; move it away, or use another TROUPE_HOME"};
  }
  if (version > format_version) {
    throw Error{"the store " + path + " has format " + std::to_string(version) +
                ", from a newer Troupe; this one reads format " + std::to_string(format_version) +
                ", so run the newer one"};
  }
  if (version == 0) throw damage_error(path, "it has no format version");
}

}  // namespace troupe::sqlite
