#include "runtime/store/engine/sqlite.hpp"

#include <sqlite3.h>

#include <limits>

#include "runtime/store/engine/checkpointer.hpp"
#include "runtime/store/engine/format.hpp"
#include "runtime/store/engine/inspection.hpp"
#include "runtime/store/engine/lookup.hpp"
#include "runtime/store/engine/reserve.hpp"
#include "runtime/store/engine/sql_storage.hpp"

namespace troupe::sqlite {
namespace {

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

class Store final : public sql::Writer {
 public:
  explicit Store(const std::string& folder)
      : Writer{open_for_writing(folder)},
        checkpointer_{dynamic_cast<Database&>(database())},
        reserve_{folder} {
    reserve_.secure();
  }

  ClusterIdentity begin_epoch() override {
    const auto failure =
        commit([&](bool) { database().run("UPDATE cluster SET epoch = epoch + 1"); });
    if (failure && !failure->disk_full) throw Error{*failure};
    return identity_of(database());
  }

 private:
  std::optional<Error> carry_out(const Work& work) override {
    auto failure = try_commit(work, reserve_.secure());
    if (failure && failure->disk_full) {
      reserve_.release();
      checkpointer_.rewind_log();
      if (!failure->in_doubt) failure = try_commit(work, false);
    }
    return failure;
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
  return std::make_unique<sql::Reader<StorageReader>>(std::move(database));
}

}  // namespace troupe
