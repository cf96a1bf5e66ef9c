#pragma once

#include "runtime/console/drawing/line.hpp"

namespace troupe::console {

struct Size {
  size_t width = 80;
  size_t height = 24;
};

struct Cell {
  char32_t code = U' ';  ///< 0 in the right half of a wide character.
  char32_t accent = 0;
  Style style;
};

/// A screen's worth of cells. Nothing in it can drive a terminal.
class Grid {
 public:
  explicit Grid(Size size) : size_{size}, cells_(size.width * size.height) {}

  Size size() const { return size_; }
  const Cell& at(size_t x, size_t y) const { return cells_.at(y * size_.width + x); }

  /// Both drop what lies outside, and give the column after the text.
  size_t write(size_t x, size_t y, std::string_view text, Style style);
  size_t write(size_t x, size_t y, const Line& line);

  /// Without styles, or blanks at the ends of lines.
  std::string text() const;

 private:
  void put(size_t x, size_t y, Cell cell);

  Size size_;
  std::vector<Cell> cells_;
};

}  // namespace troupe::console
