#include "runtime/store/engine/database.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <system_error>
#include <utility>

namespace troupe::sqlite {
namespace {

Error latest_error(const std::string& path, sqlite3* handle) {
  const int code = sqlite3_errcode(handle) & 0xff;
  std::string cause = sqlite3_errmsg(handle);
  if (code == SQLITE_FULL) return disk_full_error(path);
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) return damage_error(path, cause);
  if (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) {
    const int number = sqlite3_system_errno(handle);
    if (number == ENOSPC || number == EDQUOT) return disk_full_error(path);
    if (number != 0) cause += " (" + std::generic_category().message(number) + ")";
  }
  return Error{"cannot use the store " + path + ": " + cause + "; check the file and its disk"};
}

}  // namespace

Error disk_full_error(const std::string& path) {
  Error error{"the disk is full: no space is left for the store " + path +
              "; free some, and it recovers by itself"};
  error.disk_full = true;
  return error;
}

Error damage_error(const std::string& path, const std::string& finding) {
  return Error{"the store " + path + " is damaged: " + finding +
               "; restore its folder from a backup, or move the folder away to start afresh"};
}

Rows::Rows(Rows&& other) noexcept
    : database_{other.database_}, statement_{std::exchange(other.statement_, nullptr)} {}

Rows::~Rows() { sqlite3_reset(statement_); }

bool Rows::next() {
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.check(status);
  return status == SQLITE_ROW;
}

uint64_t Rows::number(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void Rows::bind_number(int place, uint64_t value) {
  // SQLite's integers are signed. An id beyond them must still sort after all others.
  const auto highest = static_cast<uint64_t>(std::numeric_limits<int64_t>::max());
  const auto number = static_cast<int64_t>(std::min(value, highest));
  database_.check(sqlite3_bind_int64(statement_, place, number));
}

void Rows::bind(int place, JobState state) {
  const auto name = name_of(state);
  database_.check(
      sqlite3_bind_text64(statement_, place, name.data(), name.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Rows::bind(int place, std::string_view bytes) {
  const char* data = bytes.empty() ? "" : bytes.data();  // A null pointer would bind NULL.
  database_.check(sqlite3_bind_blob64(statement_, place, data, bytes.size(), SQLITE_STATIC));
}

Database::Database(std::string path, Mode mode)
    : path_{std::move(path)}, handle_{nullptr, sqlite3_close} {
  const int access = mode == Mode::write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(path_.c_str(), &opened, access | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  check(status);
  check(sqlite3_busy_timeout(opened, lock_patience_ms));
  check(sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr));
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
}

void Database::run_script(const std::string& sql) {
  check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

uint64_t Database::last_inserted_id() const { return sqlite3_last_insert_rowid(handle()); }

void Database::check(int status) const {
  if (status != SQLITE_OK) throw latest_error(path_, handle());
}

sqlite3_stmt* Database::prepared(const char* sql) {
  auto& statement = statements_[sql];
  if (statement == nullptr) {
    check(sqlite3_prepare_v3(handle(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
  }
  return statement;
}

Transaction::Transaction(Database& database, Mode mode) : database_{database} {
  database_.run(mode == Mode::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  // After some errors SQLite has rolled back by itself.
  if (sqlite3_get_autocommit(database_.handle()) != 0) return;
  sqlite3_exec(database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::commit() {
  try {
    database_.run("COMMIT");
  } catch (Error& error) {
    const int code = sqlite3_extended_errcode(database_.handle());
    error.in_doubt = code != SQLITE_FULL && code != SQLITE_IOERR_WRITE;
    throw;
  }
}

}  // namespace troupe::sqlite
