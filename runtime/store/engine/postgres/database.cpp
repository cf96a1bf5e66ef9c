#include "runtime/store/engine/postgres/database.hpp"

#include "runtime/store/engine/postgres/libpq.hpp"

namespace troupe::postgres {
namespace {

constexpr std::chrono::milliseconds pause_between_tries{100};
/// Bounds what libpq holds of a long transaction.
constexpr size_t most_unsettled = 256;

}  // namespace

class Database::Fetched final : public sql::Cursor {
 public:
  void open(Outcome result) {
    result_ = std::move(result);
    row_ = -1;
  }

  bool next() override { return ++row_ < libpq().ntuples(result_.get()); }

  /// Of a boolean or an integer of any width, which come with their highest byte first.
  uint64_t number(int column) const override {
    uint64_t value = 0;
    for (const unsigned char byte : bytes(column)) value = value << 8 | byte;
    return value;
  }

  std::string_view bytes(int column) const override {
    return {libpq().getvalue(result_.get(), row_, column),
            static_cast<size_t>(libpq().getlength(result_.get(), row_, column))};
  }

  void close() noexcept override { result_.reset(); }

 private:
  Outcome result_;
  int row_ = -1;
};

Database::Database(Url url, Timing timing, std::function<void(Database&)> on_connect)
    : url_{std::move(url)}, timing_{std::move(timing)}, on_connect_{std::move(on_connect)} {}

Database::~Database() = default;

sql::Error Database::damage(const std::string& finding) const {
  return sql::Error{"the store " + name() + " is damaged: " + finding +
                    "; restore it from a backup"};
}

sql::Rows Database::query_with(const char* sql, std::span<const sql::Value> values) {
  auto result = execute(sql, values, true);
  auto& cursor = cursors_[sql];
  if (!cursor) cursor = std::make_unique<Fetched>();
  cursor->open(std::move(result));
  return sql::Rows{*cursor};
}

void Database::run_with(const char* sql, std::span<const sql::Value> values) {
  execute(sql, values, !is_in_transaction_);
}

void Database::begin(sql::Mode mode) {
  execute(mode == sql::Mode::write ? "BEGIN" : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
          {}, false);
  is_in_transaction_ = true;
}

void Database::commit() {
  const bool is_sent = connection_.has_value();
  try {
    execute("COMMIT", {}, true);
    is_in_transaction_ = false;
  } catch (sql::Error& error) {
    error.in_doubt = is_sent && error.is_away;
    throw;
  }
}

void Database::roll_back() noexcept {
  try {
    if (is_in_transaction_ && connection_) execute("ROLLBACK", {}, true);
  } catch (const sql::Error&) {
    // The transaction has ended with its connection.
  }
  is_in_transaction_ = false;
}

void Database::connect() {
  if (timing_.check) timing_.check();
  if (refusal_ && std::chrono::steady_clock::now() < next_try_) throw sql::Error{*refusal_};
  try {
    connection_.emplace(url_, timing_);
    if (on_connect_) on_connect_(*this);
  } catch (const sql::Error& error) {
    connection_.reset();
    refusal_ = error;
    next_try_ = std::chrono::steady_clock::now() + pause_between_tries;
    throw;
  }
}

Outcome Database::execute(const char* sql, std::span<const sql::Value> values, bool waits) {
  if (!is_in_transaction_ && (!connection_ || connection_->was_closed())) connect();
  if (!connection_) throw away_error(url_, "the connection broke within a transaction");
  try {
    connection_->send(sql, values);
    return waits || connection_->unsettled() >= most_unsettled ? connection_->settle() : nullptr;
  } catch (const sql::Error&) {
    // Simpler than finding out which of the statements were prepared, and it ends the transaction.
    connection_.reset();
    throw;
  }
}

}  // namespace troupe::postgres
