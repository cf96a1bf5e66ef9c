#pragma once

// A thin hold on SQLite's C interface: one connection, its cached statements, its transactions.

#include <concepts>
#include <unordered_map>

#include "runtime/store/engine/storage.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace troupe::sqlite {

struct Error : StoreError {
  using StoreError::StoreError;

  bool disk_full = false;
  /// A commit failed after its last byte was written, so a crash may yet bring it to light.
  bool in_doubt = false;
};

Error disk_full_error(const std::string& path);
Error damage_error(const std::string& path, const std::string& finding);

class Database;

/// A statement in progress. What it returns is valid until the next row.
class Rows {
 public:
  Rows(Database& database, sqlite3_stmt* statement) : database_{database}, statement_{statement} {}
  Rows(Rows&& other) noexcept;
  ~Rows();

  [[nodiscard]] bool next();
  /// 0 for null.
  uint64_t number(int column) const;
  std::string_view bytes(int column) const;

 private:
  friend class Database;

  void bind(int place, std::integral auto value) { bind_number(place, value); }
  void bind(int place, JobState state);
  void bind(int place, std::string_view bytes);
  void bind_number(int place, uint64_t value);

  Database& database_;
  sqlite3_stmt* statement_;
};

enum class Mode { read, write };

/// One connection to a file that exists. Everything throws Error.
class Database {
 public:
  static constexpr int lock_patience_ms = 2000;

  /// Reads and changes nothing yet, and on closing leaves the log as it is.
  Database(std::string path, Mode mode);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  const std::string& path() const { return path_; }
  sqlite3* handle() const { return handle_.get(); }

  /// `sql` is a literal: its address finds the prepared statement. Strings among `values` are not
  /// copied, and must outlive the rows.
  template <class... Values>
  Rows query(const char* sql, const Values&... values) {
    Rows rows{*this, prepared(sql)};
    [[maybe_unused]] int place = 0;
    (rows.bind(++place, values), ...);
    return rows;
  }

  template <class... Values>
  void run(const char* sql, const Values&... values) {
    (void)query(sql, values...).next();
  }

  /// The first column of the first row.
  template <class... Values>
  std::optional<uint64_t> number(const char* sql, const Values&... values) {
    auto rows = query(sql, values...);
    return rows.next() ? std::optional{rows.number(0)} : std::nullopt;
  }

  void run_script(const std::string& sql);
  uint64_t last_inserted_id() const;

  /// Throws for the connection's latest error, unless `status` is SQLITE_OK.
  void check(int status) const;

 private:
  sqlite3_stmt* prepared(const char* sql);

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::unordered_map<const char*, sqlite3_stmt*> statements_;
};

/// Rolled back unless it is committed. Reads within one all see the same moment.
class Transaction {
 public:
  Transaction(Database& database, Mode mode);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
};

}  // namespace troupe::sqlite
