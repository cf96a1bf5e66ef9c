#pragma once

// A thin hold on SQLite's C interface.

#include <unordered_map>

#include "runtime/store/engine/database.hpp"

struct sqlite3;

namespace troupe::sqlite {

using sql::Error;
using sql::Mode;

Error damage_error(const std::string& path, const std::string& finding);

/// One connection to a file that exists.
class Database final : public sql::Database {
 public:
  static constexpr int lock_patience_ms = 2000;

  /// Reads and changes nothing yet, and on closing leaves the log as it is.
  Database(std::string path, Mode mode);
  ~Database() override;

  const std::string& path() const { return path_; }
  sqlite3* handle() const { return handle_.get(); }
  void run_script(const std::string& script);
  /// Throws for the connection's latest error, unless `status` is SQLITE_OK.
  void check(int status) const;

  const std::string& name() const override { return path_; }
  Error damage(const std::string& finding) const override { return damage_error(path_, finding); }
  sql::Rows query_with(const char* sql, std::span<const sql::Value> values) override;
  void run_with(const char* sql, std::span<const sql::Value> values) override;

 private:
  class Statement;

  void begin(Mode mode) override;
  void commit() override;
  void roll_back() noexcept override;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::unordered_map<const char*, std::unique_ptr<Statement>> statements_;
};

}  // namespace troupe::sqlite
