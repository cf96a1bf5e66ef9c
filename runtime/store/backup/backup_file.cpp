#include "runtime/store/backup/backup_file.hpp"

#include <unistd.h>

#include <filesystem>

#include "runtime/posix/fd.hpp"
#include "runtime/store/backup/draft.hpp"
#include "runtime/store/engine/format.hpp"
#include "runtime/store/engine/gaps.hpp"
#include "runtime/store/engine/inspection.hpp"
#include "runtime/store/engine/listing.hpp"
#include "runtime/store/engine/postgres/database.hpp"
#include "runtime/store/engine/sql_storage.hpp"
#include "runtime/store/engine/table_copy.hpp"

namespace troupe::backup {
namespace {

std::unique_ptr<sqlite::Database> open_file(const std::string& path) {
  if (::access(path.c_str(), R_OK) != 0) throw_errno("cannot read " + path);
  if (!std::filesystem::is_regular_file(path)) throw StoreError{path + " is not a file"};
  auto database = std::make_unique<sqlite::Database>(path, sql::Mode::read);
  sqlite::inspect_files(*database);
  sqlite::check_marks(path, sqlite::application_id,
                      database->number("PRAGMA user_version").value_or(0));
  return database;
}

void verify(sqlite::Database& file) {
  if (auto row = file.query("PRAGMA quick_check(1)"); !row.next() || row.bytes(0) != "ok") {
    throw file.damage("its pages do not fit together");
  }
  const auto cluster = sql::identity_of(file);
  if (file.number("SELECT 1 FROM sqlite_schema WHERE name = 'backup'") &&
      file.number("SELECT checksum FROM backup WHERE cluster = ?", sql::Text{cluster.id}) !=
          sql::checksum_of_tables(file)) {
    throw file.damage("it is not as it was written");
  }
  // A controller would not start without these.
  constexpr size_t jobs_per_page = 1000;
  for (JobId after = 0;;) {
    const auto page = sql::list_unfinished(file, after, jobs_per_page);
    if (page.empty()) break;
    after = page.back().id;
  }
}

std::unique_ptr<sql::Database> open_source(const Place& store) {
  if (const auto* url = std::get_if<postgres::Url>(&store)) {
    auto database = std::make_unique<postgres::Database>(
        *url, postgres::Timing{.statement = std::chrono::minutes{10}});
    if (!database->number(
            "SELECT 1 FROM pg_tables WHERE schemaname = 'troupe' AND tablename = 'format'")) {
      throw StoreError{"there is no store in " + url->name()};
    }
    sqlite::check_marks(url->name(), sqlite::application_id,
                        database->number("SELECT version FROM format").value_or(0));
    return database;
  }
  const auto& folder = std::get<std::string>(store);
  if (auto database = open_folder(folder)) return database;
  throw StoreError{"there is no store in " + folder +
                   "; run this with a controller's TROUPE_HOME, or give --store"};
}

void check_destination(const Place& store, const std::string& file) {
  using namespace std::filesystem;
  std::error_code unknown;
  if (exists(file, unknown) && !is_regular_file(file)) throw StoreError{file + " is not a file"};
  const auto* folder = std::get_if<std::string>(&store);
  if (folder != nullptr && equivalent(absolute(file).parent_path(), *folder, unknown)) {
    throw StoreError{"a backup cannot lie in the store's own folder " + *folder};
  }
}

}  // namespace

std::unique_ptr<sqlite::Database> open_folder(const std::string& folder) {
  const auto path = sqlite::database_path(folder);
  if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) return nullptr;
  try {
    return open_file(path);
  } catch (const sql::Error&) {
    // A daemon that moves its log into the file makes that look cut short for a moment.
    return open_file(path);
  }
}

std::unique_ptr<sqlite::Database> open_verified(const std::string& file) {
  try {
    auto database = open_file(file);
    verify(*database);
    return database;
  } catch (const sql::Error& error) {
    // The remedy is meant for a store in use.
    const std::string_view text = error.what();
    throw StoreError{"nothing is restored: " + std::string{text.substr(0, text.rfind("; "))}};
  }
}

Contents contents_of(sql::Database& database, const std::string& name) {
  const auto count = [&](const char* query) { return database.number(query).value_or(0); };
  return {.store = name,
          .cluster = sql::identity_of(database).id,
          .jobs = count("SELECT count(*) FROM jobs WHERE array_id = 0"),
          .unfinished = count("SELECT count(*) FROM jobs WHERE ended = 0 AND array_id = 0"),
          .next_job_id = sql::next_job_id_in(database)};
}

Contents back_up(const Place& store, const std::string& file) {
  check_destination(store, file);
  const auto source = open_source(store);
  Draft draft{file};
  auto& copy = draft.database();
  {
    const sql::Transaction moment{*source, sql::Mode::read};
    sql::Transaction writing{copy, sql::Mode::write};
    const auto cluster = sql::identity_of(*source);
    const auto checksum = sql::copy_tables(*source, copy);
    copy.run("UPDATE cluster SET id = ?, epoch = ?", sql::Text{cluster.id}, cluster.epoch);
    copy.run("CREATE TABLE backup (cluster TEXT NOT NULL, checksum INTEGER NOT NULL)");
    copy.run("INSERT INTO backup VALUES (?, ?)", sql::Text{cluster.id}, checksum);
    writing.commit();
  }
  auto contents = contents_of(copy, source->name());
  draft.publish();
  return contents;
}

}  // namespace troupe::backup
