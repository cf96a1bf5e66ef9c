#include "runtime/store/engine/postgres/connection.hpp"

#include <poll.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "protocol/records/text.hpp"
#include "runtime/store/engine/postgres/dialect.hpp"
#include "runtime/store/engine/postgres/libpq.hpp"

namespace troupe::postgres {
namespace {

constexpr int binary_format = 1;
constexpr int ms_between_checks = 100;
/// bigint, text and bytea, in the order of sql::Value::Type.
constexpr std::array<Oid, 3> type_ids{20, 25, 17};

// The planner stands in for the statements' index hints: it is to walk an index in order, even if
// it plans while a table is empty.
const char* const session_settings = R"(
  SELECT set_config(name, value, false) FROM (VALUES
    ('statement_timeout', ?::text), ('idle_in_transaction_session_timeout', ?::text),
    ('search_path', 'troupe'), ('default_transaction_isolation', 'read committed'),
    ('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on')),
    ('tcp_keepalives_idle', '30'), ('tcp_keepalives_interval', '10'),
    ('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_sort', 'off'),
    ('jit', 'off'), ('plan_cache_mode', 'force_generic_plan')) AS settings (name, value))";

/// libpq's messages have several lines, of which the indented ones only guess.
std::string on_one_line(std::string_view message) {
  std::vector<std::string> lines;
  while (!message.empty()) {
    const auto line = message.substr(0, message.find('\n'));
    if (!line.empty() && line.front() != '\t') lines.push_back(printable(line));
    message.remove_prefix(std::min(line.size() + 1, message.size()));
  }
  return join(lines, "; ");
}

PGconn* connect_to(const Url& url) {
  // The URL comes last, so that it overrides the others.
  const std::array<const char*, 5> keys{"connect_timeout", "target_session_attrs",
                                        "fallback_application_name", "dbname", nullptr};
  const std::array<const char*, 5> values{"2", "read-write", "troupe", url.secret_text().c_str(),
                                          nullptr};
  return libpq().connectdbParams(keys.data(), values.data(), 1);
}

int64_t whole_ms(Duration time) {
  return std::chrono::ceil<std::chrono::milliseconds>(time).count();
}

}  // namespace

void ClearResult::operator()(pg_result* result) const { libpq().clear(result); }

sql::Error away_error(const Url& url, std::string_view cause) {
  sql::Error error{"cannot reach the database of the store " + url.name() + ": " +
                   on_one_line(cause)};
  error.is_away = true;
  return error;
}

Connection::Connection(const Url& url, const Timing& timing)
    : url_{url}, timing_{timing}, handle_{connect_to(url), libpq().finish} {
  auto* handle = handle_.get();
  check(libpq().status(handle) == CONNECTION_OK);
  libpq().setNoticeProcessor(
      handle, [](void*, const char*) {}, nullptr);
  check(libpq().setnonblocking(handle, 1) == 0 && libpq().enterPipelineMode(handle) == 1);
  send(session_settings,
       std::array<sql::Value, 2>{whole_ms(timing.statement), whole_ms(timing.idle)});
  settle();
}

bool Connection::was_closed() {
  // Its last words come before the end of the stream.
  for (pollfd socket{libpq().socket(handle_.get()), POLLIN, 0}; ::poll(&socket, 1, 0) > 0;) {
    if (libpq().consumeInput(handle_.get()) == 0) return true;
  }
  return false;
}

void Connection::send(const char* sql, std::span<const sql::Value> values) {
  const auto& name = prepared(sql, values);
  const auto count = values.size();
  std::vector<int64_t> numbers(count);
  std::vector<const char*> starts(count);
  std::vector<int> sizes(count);
  const std::vector<int> formats(count, binary_format);
  for (size_t i = 0; i < count; ++i) {
    auto bytes = values[i].string;
    if (values[i].type == sql::Value::Type::number) {
      numbers[i] = boost::endian::native_to_big(values[i].number);
      bytes = {reinterpret_cast<const char*>(&numbers[i]), sizeof(int64_t)};
    }
    starts[i] = bytes.data();
    sizes[i] = static_cast<int>(bytes.size());
  }
  check(libpq().sendQueryPrepared(handle_.get(), name.c_str(), static_cast<int>(count),
                                  starts.data(), sizes.data(), formats.data(), binary_format) == 1);
  ++unsettled_;
}

Outcome Connection::settle() {
  check(libpq().pipelineSync(handle_.get()) == 1);
  unsettled_ = 0;
  for (Outcome last;;) {
    await_result();
    Outcome result{libpq().getResult(handle_.get())};
    // A null follows each statement's result.
    if (!result) continue;
    const auto status = libpq().resultStatus(result.get());
    if (status == PGRES_PIPELINE_SYNC) return last;
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) throw error_of(result.get());
    last = std::move(result);
  }
}

const std::string& Connection::prepared(const char* sql, std::span<const sql::Value> values) {
  auto& name = statement_names_[sql];
  if (!name.empty()) return name;
  name = std::to_string(statement_names_.size());
  std::vector<Oid> types;
  types.reserve(values.size());
  for (const auto& value : values) types.push_back(type_ids.at(static_cast<size_t>(value.type)));
  check(libpq().sendPrepare(handle_.get(), name.c_str(), in_dialect(sql).c_str(),
                            static_cast<int>(types.size()), types.data()) == 1);
  return name;
}

void Connection::await_result() {
  auto* handle = handle_.get();
  // Counted in waits, so that a pause of this process is not blamed on the server.
  for (int64_t silent_ms = 0;;) {
    const int unsent = libpq().flush(handle);
    check(unsent >= 0 && libpq().status(handle) == CONNECTION_OK);
    if (libpq().isBusy(handle) == 0) return;
    pollfd socket{libpq().socket(handle),
                  static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN), 0};
    if (::poll(&socket, 1, ms_between_checks) > 0) {
      silent_ms = 0;
      check(libpq().consumeInput(handle) == 1);
      continue;
    }
    if (timing_.check) timing_.check();
    silent_ms += ms_between_checks;
    if (silent_ms > whole_ms(timing_.statement)) {
      throw away_error(url_, "no answer within " + to_text(timing_.statement));
    }
  }
}

void Connection::check(bool succeeded) const {
  if (!succeeded) throw away_error(url_, libpq().errorMessage(handle_.get()));
}

sql::Error Connection::error_of(const pg_result* result) const {
  const auto field = [result](int name) -> std::string_view {
    const char* text = libpq().resultErrorField(result, name);
    return text != nullptr ? text : "";
  };
  const auto state = field(PG_DIAG_SQLSTATE);
  if (state.empty()) return away_error(url_, libpq().resultErrorMessage(result));
  const auto cause = field(PG_DIAG_MESSAGE_PRIMARY);
  if (state == "53100") return sql::disk_full_error(url_.name());
  // The server hides a schema that the role may not use.
  if (state == "42P01") {
    return sql::Error{"cannot use the store " + url_.name() +
                      ": its schema troupe is gone, or belongs to another role (" +
                      on_one_line(cause) + "); use the role that created it, or restore a backup"};
  }
  // The session is over, the statement was cancelled, or the server has become a replica.
  if (field(PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR" || state.starts_with("57") ||
      state == "25006") {
    return away_error(url_, cause);
  }
  return sql::Error{"cannot use the store " + url_.name() + ": " + on_one_line(cause) +
                    "; see the database server's log"};
}

}  // namespace troupe::postgres
