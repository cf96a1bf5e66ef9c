#pragma once

// What the store needs of a SQL engine: one connection, its cached statements, its transactions.
//
// Statements are written once, in what SQLite and PostgreSQL have in common, with SQLite's
// parameters (? and ?N) and index hints. PostgreSQL fetches all of a query's rows at once, so a
// query whose reader may stop early needs a LIMIT.

#include <array>
#include <concepts>
#include <utility>

#include "runtime/store/engine/storage.hpp"

namespace troupe::sql {

struct Error : StoreError {
  using StoreError::StoreError;

  bool disk_full = false;
  /// A commit failed after its last byte was written, so it may yet come to light.
  bool in_doubt = false;
};

Error disk_full_error(const std::string& store);

/// For a column of text. Other strings are bytes.
struct Text {
  std::string_view text;
};

/// A statement's parameter. It refers to a string, and does not copy it.
struct Value {
  enum class Type { number, text, bytes };

  /// The engines' integers are signed. An id beyond them must still sort after all others.
  Value(std::integral auto value)
      : number{static_cast<int64_t>(std::min<uint64_t>(value, INT64_MAX))} {}
  Value(JobState state) : Value{Text{name_of(state)}} {}
  Value(Text value) : type{Type::text}, string{present(value.text)} {}
  Value(std::string_view bytes) : type{Type::bytes}, string{present(bytes)} {}
  Value(const std::string& bytes) : Value{std::string_view{bytes}} {}
  /// Null in place of no bytes.
  static Value unless_empty(std::string_view bytes);

  Type type = Type::number;
  int64_t number = 0;
  std::string_view string;  ///< Its data is null for NULL.

 private:
  static std::string_view present(std::string_view string) { return string.empty() ? "" : string; }
};

/// An engine's side of Rows.
class Cursor {
 public:
  virtual ~Cursor() = default;
  virtual bool next() = 0;
  virtual uint64_t number(int column) const = 0;
  virtual std::string_view bytes(int column) const = 0;
  virtual void close() noexcept = 0;
};

/// A statement in progress. What it returns is valid until the next row.
class Rows {
 public:
  explicit Rows(Cursor& cursor) : cursor_{&cursor} {}
  Rows(Rows&& other) noexcept : cursor_{std::exchange(other.cursor_, nullptr)} {}
  ~Rows() {
    if (cursor_ != nullptr) cursor_->close();
  }

  [[nodiscard]] bool next() { return cursor_->next(); }
  /// 0 for null.
  uint64_t number(int column) const { return cursor_->number(column); }
  /// Also for text. Empty for null.
  std::string_view bytes(int column) const { return cursor_->bytes(column); }

 private:
  Cursor* cursor_;
};

enum class Mode { read, write };

/// One connection, for one thread at a time. Everything throws Error.
class Database {
 public:
  Database() = default;
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database() = default;

  /// For messages: a path, or a URL without its password.
  virtual const std::string& name() const = 0;
  virtual Error damage(const std::string& finding) const = 0;

  /// The address of `sql` finds the prepared statement, so it must last as a literal does. Strings
  /// among `values` must outlive the rows.
  template <class... Values>
  Rows query(const char* sql, const Values&... values) {
    return query_with(sql, std::array<Value, sizeof...(values)>{Value{values}...});
  }

  /// Within a transaction it need not wait, so its failure may be thrown by a later call.
  template <class... Values>
  void run(const char* sql, const Values&... values) {
    run_with(sql, std::array<Value, sizeof...(values)>{Value{values}...});
  }

  /// The first column of the first row.
  template <class... Values>
  std::optional<uint64_t> number(const char* sql, const Values&... values) {
    auto rows = query(sql, values...);
    return rows.next() ? std::optional{rows.number(0)} : std::nullopt;
  }

  virtual Rows query_with(const char* sql, std::span<const Value> values) = 0;
  virtual void run_with(const char* sql, std::span<const Value> values) = 0;

 private:
  friend class Transaction;

  virtual void begin(Mode mode) = 0;
  virtual void commit() = 0;
  /// Does nothing outside a transaction.
  virtual void roll_back() noexcept = 0;
};

/// Rolled back unless it is committed. Reads within one for reading all see the same moment.
class Transaction {
 public:
  Transaction(Database& database, Mode mode) : database_{database} { database_.begin(mode); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { database_.roll_back(); }

  void commit() { database_.commit(); }

 private:
  Database& database_;
};

}  // namespace troupe::sql
