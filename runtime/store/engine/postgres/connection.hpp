#pragma once

// One session with a PostgreSQL server, in libpq's pipeline mode: statements are sent without
// waiting, and `settle` collects their results in one round trip.

#include <functional>
#include <unordered_map>

#include "runtime/store/engine/database.hpp"
#include "runtime/store/engine/postgres/url.hpp"

struct pg_conn;
struct pg_result;

namespace troupe::postgres {

struct Timing {
  /// For one statement. The server gives up then, and so does the client on a silent server.
  Duration statement = std::chrono::minutes{10};
  /// The server ends a session that is idle for this long within a transaction.
  Duration idle = std::chrono::minutes{10};
  /// If set, it is asked before connecting and while waiting. It throws sql::Error to give up.
  std::function<void()> check;
};

struct ClearResult {
  void operator()(pg_result* result) const;
};
using Outcome = std::unique_ptr<pg_result, ClearResult>;

sql::Error away_error(const Url& url, std::string_view cause);

/// Everything throws sql::Error, after which the connection is of no more use.
class Connection {
 public:
  Connection(const Url& url, const Timing& timing);

  /// Whether the server has hung up since the last `settle`.
  bool was_closed();
  void send(const char* sql, std::span<const sql::Value> values = {});
  size_t unsettled() const { return unsettled_; }
  /// The result of the last statement. The error has `is_away` unless the server refused one.
  Outcome settle();

 private:
  const std::string& prepared(const char* sql, std::span<const sql::Value> values);
  void await_result();
  void check(bool succeeded) const;
  sql::Error error_of(const pg_result* result) const;

  const Url& url_;
  const Timing& timing_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle_;
  std::unordered_map<const char*, std::string> statement_names_;
  size_t unsettled_ = 0;
};

}  // namespace troupe::postgres
