#include "runtime/store/engine/sqlite.hpp"

#include <sqlite3.h>

#include <limits>

#include "protocol/records/codec.hpp"
#include "runtime/store/engine/attempt_ends.hpp"
#include "runtime/store/engine/batch.hpp"
#include "runtime/store/engine/checkpointer.hpp"
#include "runtime/store/engine/feed.hpp"
#include "runtime/store/engine/format.hpp"
#include "runtime/store/engine/inspection.hpp"
#include "runtime/store/engine/listing.hpp"
#include "runtime/store/engine/lookup.hpp"
#include "runtime/store/engine/reserve.hpp"

namespace troupe::sqlite {
namespace {

ClusterIdentity identity_of(Database& database) {
  auto row = database.query("SELECT id, epoch FROM cluster");
  if (!row.next()) throw damage_error(database.path(), "it has no cluster id");
  return {std::string{row.bytes(0)}, row.number(1)};
}

/// The log may hold marks that are newer than the file's.
void check_content(Database& database) {
  check_marks(database.path(), database.number("PRAGMA application_id").value_or(0),
              database.number("PRAGMA user_version").value_or(0));
  identity_of(database);
  last_id_up_to(database, std::numeric_limits<JobId>::max());
}

std::unique_ptr<Database> open_for_writing(const std::string& folder) {
  auto database = std::make_unique<Database>(database_path(folder), Mode::write);
  inspect_files(*database);
  check_content(*database);
  database->run_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
      "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -4096;");
  // Now that the store is known to be ours, closing may empty the log into it. The log's files
  // stay, since a restart on a full disk could not make them anew.
  int keep = 1;
  auto* handle = database->handle();
  database->check(sqlite3_file_control(handle, "main", SQLITE_FCNTL_PERSIST_WAL, &keep));
  database->check(sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr));
  return database;
}

/// The reads, for both kinds of connection.
template <class Interface>
class Reader : public Interface {
 public:
  explicit Reader(std::unique_ptr<Database> database) : database_{std::move(database)} {}

  std::optional<Job> find(const JobRef& job) override {
    const Transaction moment{database(), Mode::read};
    return find_job(database(), job);
  }

  std::optional<api::JobView> view(const JobRef& job) override {
    const Transaction moment{database(), Mode::read};
    auto found = find_job(database(), job);
    if (!found) return std::nullopt;
    return view_of(database(), std::move(*found));
  }

  api::JobPage list(const api::ListJobs& filter) override {
    const Transaction moment{database(), Mode::read};
    return list_jobs(database(), filter);
  }

  ElementCensus census(JobId array) override {
    const Transaction moment{database(), Mode::read};
    return take_census(database(), array);
  }

  api::EventPage events(JobId job, uint64_t after) override {
    return list_events(database(), job, after);
  }

  std::shared_ptr<const Payload> payload(JobId job) override {
    return payloads_.read(database(), job);
  }

  std::vector<Job> unfinished(JobId after, size_t limit) override {
    return list_unfinished(database(), after, limit);
  }

  std::optional<JobId> submitted_with(uint32_t uid, std::string_view key) override {
    return find_by_key(database(), uid, key);
  }

  std::optional<JobId> namesake(uint32_t uid, std::string_view name, JobId before) override {
    return find_namesake(database(), uid, name, before);
  }

  JobId next_job_id() override {
    return last_id_up_to(database(), std::numeric_limits<JobId>::max()) + 1;
  }

  std::vector<NodeRecord> nodes() override { return list_nodes(database()); }

  EndPage attempt_ends(uint64_t after, size_t limit) override {
    const Transaction moment{database(), Mode::read};
    return list_attempt_ends(database(), after, limit);
  }

  FeedPage feed(uint64_t after, size_t limit) override {
    const Transaction moment{database(), Mode::read};
    return read_feed(database(), after, limit);
  }

  uint64_t last_sequence() override { return last_sequence_in(database()); }

  std::map<std::string, std::string> documents(std::string_view prefix) override {
    return list_documents(database(), prefix);
  }

 protected:
  Database& database() { return *database_; }

 private:
  std::unique_ptr<Database> database_;
  PayloadReader payloads_;
};

class Store final : public Reader<Storage> {
 public:
  explicit Store(const std::string& folder)
      : Reader{open_for_writing(folder)}, checkpointer_{database()}, reserve_{folder} {
    reserve_.secure();
  }

  std::vector<WriteResult> write(std::span<const Change* const> changes) override {
    std::vector<WriteResult> results;
    const auto failure = commit([&](bool has_room) {
      results.clear();
      Batch batch{database(), has_room};
      for (const auto* change : changes) results.push_back(batch.apply(*change));
      batch.finish();
    });
    if (failure) results.assign(changes.size(), result_of(failure));
    return results;
  }

  WriteResult write_nodes(std::span<const NodeRecord> nodes,
                          std::span<const NodeEvent> events) override {
    return result_of(commit([&](bool) {
      for (const auto& node : nodes) {
        database().run("INSERT INTO nodes VALUES (?1, ?2) ON CONFLICT DO UPDATE SET record = ?2",
                       node.facts.name, encode(node));
      }
      for (const auto& event : events) append_node_event(database(), event);
    }));
  }

  WriteResult write_document(std::string_view name,
                             std::optional<std::string_view> bytes) override {
    return result_of(commit([&](bool) {
      if (!bytes) return database().run("DELETE FROM documents WHERE name = ?", name);
      database().run("INSERT INTO documents VALUES (?1, ?2) ON CONFLICT DO UPDATE SET bytes = ?2",
                     name, *bytes);
    }));
  }

  ClusterIdentity begin_epoch() override {
    const auto failure =
        commit([&](bool) { database().run("UPDATE cluster SET epoch = epoch + 1"); });
    if (failure && !failure->disk_full) throw Error{*failure};
    return identity_of(database());
  }

 private:
  /// A transaction's statements. `has_room` is false while the store lives off its reserve.
  using Work = std::function<void(bool has_room)>;

  static WriteResult result_of(const std::optional<Error>& failure) {
    if (!failure) return {};
    return {.status = WriteStatus::failed, .cause = failure->what()};
  }

  /// Returns what certainly kept the work from being written, if anything did.
  std::optional<Error> commit(const Work& work) {
    auto failure = try_commit(work, reserve_.secure());
    if (failure && failure->disk_full) {
      reserve_.release();
      checkpointer_.rewind_log();
      if (!failure->in_doubt) failure = try_commit(work, false);
    }
    if (failure && failure->in_doubt) throw Error{*failure};
    return failure;
  }

  std::optional<Error> try_commit(const Work& work, bool has_room) {
    try {
      Transaction transaction{database(), Mode::write};
      work(has_room);
      transaction.commit();
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  }

  Checkpointer checkpointer_;
  Reserve reserve_;
};

}  // namespace
}  // namespace troupe::sqlite

namespace troupe {

std::unique_ptr<Storage> open_sqlite_store(const std::string& folder) {
  sqlite::create_if_absent(folder);
  try {
    return std::make_unique<sqlite::Store>(folder);
  } catch (const sqlite::Error& error) {
    if (!error.disk_full) throw;
    // Even reading needs a little room, for the log's index.
    sqlite::Reserve{folder}.release();
    return std::make_unique<sqlite::Store>(folder);
  }
}

std::unique_ptr<StorageReader> open_sqlite_reader(const std::string& folder) {
  using namespace sqlite;
  auto database = std::make_unique<Database>(database_path(folder), Mode::read);
  check_content(*database);
  return std::make_unique<Reader<StorageReader>>(std::move(database));
}

}  // namespace troupe
