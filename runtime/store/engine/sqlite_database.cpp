#include "runtime/store/engine/sqlite_database.hpp"

#include <sqlite3.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace troupe::sqlite {
namespace {

Error latest_error(const std::string& path, sqlite3* handle) {
  const int code = sqlite3_errcode(handle) & 0xff;
  std::string cause = sqlite3_errmsg(handle);
  if (code == SQLITE_FULL) return sql::disk_full_error(path);
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) return damage_error(path, cause);
  if (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) {
    const int number = sqlite3_system_errno(handle);
    if (number == ENOSPC || number == EDQUOT) return sql::disk_full_error(path);
    if (number != 0) cause += " (" + std::generic_category().message(number) + ")";
  }
  return Error{"cannot use the store " + path + ": " + cause + "; check the file and its disk"};
}

}  // namespace

Error damage_error(const std::string& path, const std::string& finding) {
  return Error{"the store " + path + " is damaged: " + finding +
               "; restore its folder from a backup, or move the folder away to start afresh"};
}

class Database::Statement final : public sql::Cursor {
 public:
  Statement(Database& database, const char* sql) : database_{database} {
    database.check(sqlite3_prepare_v3(database.handle(), sql, -1, SQLITE_PREPARE_PERSISTENT,
                                      &handle_, nullptr));
  }
  ~Statement() override { sqlite3_finalize(handle_); }

  void bind(int place, const sql::Value& value) {
    database_.check(status_of_binding(place, value));
  }

  bool next() override {
    const int status = sqlite3_step(handle_);
    if (status != SQLITE_ROW && status != SQLITE_DONE) database_.check(status);
    return status == SQLITE_ROW;
  }

  uint64_t number(int column) const override { return sqlite3_column_int64(handle_, column); }

  std::string_view bytes(int column) const override {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(handle_, column));
    return {data, static_cast<size_t>(sqlite3_column_bytes(handle_, column))};
  }

  void close() noexcept override { sqlite3_reset(handle_); }

 private:
  int status_of_binding(int place, const sql::Value& value) {
    using Type = sql::Value::Type;
    if (value.type == Type::number) return sqlite3_bind_int64(handle_, place, value.number);
    const auto string = value.string;
    return value.type == Type::text
               ? sqlite3_bind_text64(handle_, place, string.data(), string.size(), SQLITE_STATIC,
                                     SQLITE_UTF8)
               : sqlite3_bind_blob64(handle_, place, string.data(), string.size(), SQLITE_STATIC);
  }

  Database& database_;
  sqlite3_stmt* handle_ = nullptr;
};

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

Database::~Database() = default;

void Database::run_script(const std::string& script) {
  check(sqlite3_exec(handle(), script.c_str(), nullptr, nullptr, nullptr));
}

void Database::check(int status) const {
  if (status != SQLITE_OK) throw latest_error(path_, handle());
}

sql::Rows Database::query_with(const char* sql, std::span<const sql::Value> values) {
  auto& statement = statements_[sql];
  if (!statement) statement = std::make_unique<Statement>(*this, sql);
  int place = 0;
  for (const auto& value : values) statement->bind(++place, value);
  return sql::Rows{*statement};
}

void Database::run_with(const char* sql, std::span<const sql::Value> values) {
  (void)query_with(sql, values).next();
}

void Database::begin(Mode mode) { run(mode == Mode::write ? "BEGIN IMMEDIATE" : "BEGIN"); }

void Database::commit() {
  try {
    run("COMMIT");
  } catch (Error& error) {
    const int code = sqlite3_extended_errcode(handle());
    error.in_doubt = code != SQLITE_FULL && code != SQLITE_IOERR_WRITE;
    throw;
  }
}

void Database::roll_back() noexcept {
  // After some errors SQLite has rolled back by itself.
  if (sqlite3_get_autocommit(handle()) != 0) return;
  sqlite3_exec(handle(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace troupe::sqlite
