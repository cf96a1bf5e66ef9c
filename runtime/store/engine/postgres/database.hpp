#pragma once

#include "runtime/store/engine/postgres/connection.hpp"

namespace troupe::postgres {

/// Connects when it is first used, and again after any failure.
class Database final : public sql::Database {
 public:
  /// `on_connect` may use the database, and runs before each new connection's first statement.
  explicit Database(Url url, Timing timing = {}, std::function<void(Database&)> on_connect = {});
  ~Database() override;

  const std::string& name() const override { return url_.name(); }
  sql::Error damage(const std::string& finding) const override;
  sql::Rows query_with(const char* sql, std::span<const sql::Value> values) override;
  void run_with(const char* sql, std::span<const sql::Value> values) override;

 private:
  class Fetched;

  void begin(sql::Mode mode) override;
  void commit() override;
  void roll_back() noexcept override;

  void connect();
  /// Null if it has not waited for the result.
  Outcome execute(const char* sql, std::span<const sql::Value> values, bool waits);

  Url url_;
  Timing timing_;
  std::function<void(Database&)> on_connect_;
  std::optional<Connection> connection_;
  bool is_in_transaction_ = false;
  std::unordered_map<const char*, std::unique_ptr<Fetched>> cursors_;
  /// Why the last try to connect failed. It stands for a moment, so that a queue empties quickly.
  std::optional<sql::Error> refusal_;
  std::chrono::steady_clock::time_point next_try_;
};

}  // namespace troupe::postgres
