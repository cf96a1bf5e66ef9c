#include "runtime/store/engine/table_copy.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <boost/endian/buffers.hpp>
#include <functional>

namespace troupe::sql {
namespace {

struct Table {
  /// A letter for each column: number, text, bytes, or bytes that are optional. The key is first.
  std::string_view columns;
  const char* page_after;
  const char* insert;
  const char* clear;
};

constexpr std::array<Table, 6> all_tables{{
    {"nnnntnnnbbonnnb", "SELECT * FROM jobs WHERE id > ? ORDER BY id LIMIT 1000",
     "INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "DELETE FROM jobs"},
    {"nnnb", "SELECT * FROM events WHERE sequence > ? ORDER BY sequence LIMIT 1000",
     "INSERT INTO events VALUES (?, ?, ?, ?)", "DELETE FROM events"},
    {"nnb", "SELECT * FROM blobs WHERE id > ? ORDER BY id LIMIT 32",
     "INSERT INTO blobs VALUES (?, ?, ?)", "DELETE FROM blobs"},
    {"nb", "SELECT * FROM tallies WHERE array_id > ? ORDER BY array_id LIMIT 1000",
     "INSERT INTO tallies VALUES (?, ?)", "DELETE FROM tallies"},
    {"bb", "SELECT * FROM nodes WHERE name > ? ORDER BY name LIMIT 1000",
     "INSERT INTO nodes VALUES (?, ?)", "DELETE FROM nodes"},
    {"bb", "SELECT * FROM documents WHERE name > ? ORDER BY name LIMIT 32",
     "INSERT INTO documents VALUES (?, ?)", "DELETE FROM documents"},
}};

Value value_in(const Rows& row, int column, char kind) {
  switch (kind) {
    case 'n': return row.number(column);
    case 't': return Text{row.bytes(column)};
    case 'o': return Value::unless_empty(row.bytes(column));
    default: return row.bytes(column);
  }
}

/// A row's key that outlives it. The default comes before all.
struct Key {
  int64_t number = 0;
  std::string bytes;

  Value in(const Table& table) const { return table.columns[0] == 'n' ? Value{number} : bytes; }
};

uint32_t read_tables(Database& database,
                     const std::function<void(const Table&, std::span<const Value>)>& take) {
  boost::crc_32_type checksum;
  std::vector<Value> values;
  for (const auto& table : all_tables) {
    for (std::optional last = Key{}; last;) {
      const auto after = *std::exchange(last, std::nullopt);
      for (auto row = database.query(table.page_after, after.in(table)); row.next();) {
        values.clear();
        for (int column = 0; const char kind : table.columns) {
          const auto& value = values.emplace_back(value_in(row, column++, kind));
          const boost::endian::big_int64_buf_t head{value.number + std::ssize(value.string)};
          checksum.process_bytes(head.data(), sizeof head);
          checksum.process_bytes(value.string.data(), value.string.size());
        }
        take(table, values);
        last = Key{values[0].number, std::string{values[0].string}};
      }
    }
  }
  return checksum.checksum();
}

}  // namespace

uint32_t copy_tables(Database& source, Database& target) {
  for (const auto& table : all_tables) target.run(table.clear);
  return read_tables(source, [&](const Table& table, std::span<const Value> values) {
    target.run_with(table.insert, values);
  });
}

uint32_t checksum_of_tables(Database& database) {
  return read_tables(database, [](const Table&, std::span<const Value>) {});
}

bool has_any_row(Database& database) {
  return std::ranges::any_of(all_tables, [&](const Table& table) {
    return database.query(table.page_after, Key{}.in(table)).next();
  });
}

}  // namespace troupe::sql
