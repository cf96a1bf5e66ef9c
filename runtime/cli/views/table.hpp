#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::cli {

/// Rows of text in aligned columns. Every cell is made printable.
class Table {
 public:
  Table() = default;
  explicit Table(const std::vector<std::string>& headings) { add(headings); }

  void add(const std::vector<std::string>& cells);
  /// A row of a label and its value, left out if the value is empty.
  void add_fact(std::string_view label, std::string value);

  std::string text(size_t indent = 0) const;

 private:
  struct Cell {
    uint32_t bytes = 0;
    uint32_t width = 0;
  };

  // Kept flat and measured as they come, so that little is left to do after a listing's last page.
  std::string texts_;
  std::vector<Cell> cells_;
  std::vector<size_t> row_lengths_;
  std::vector<size_t> column_widths_;
};

/// How many columns of a terminal printable text takes.
size_t width_of(std::string_view text);
/// Printable text, cut to `columns` with an ellipsis if it is wider.
std::string shortened(std::string_view text, size_t columns);

}  // namespace troupe::cli
