#include "runtime/console/drawing/grid.hpp"

#include "protocol/records/text.hpp"

namespace troupe::console {

size_t Grid::write(size_t x, size_t y, std::string_view text, Style style) {
  if (y >= size_.height) return x;
  const auto shown = printable(text);
  Cell* last = nullptr;
  for (std::string_view rest = shown; !rest.empty();) {
    const auto glyph = take_glyph(rest);
    if (x + glyph.width > size_.width) return size_.width;
    if (glyph.width == 0) {
      if (last != nullptr && last->accent == 0) last->accent = glyph.code;
      continue;
    }
    put(x, y, {glyph.code, 0, style});
    if (glyph.width == 2) put(x + 1, y, {0, 0, style});
    last = &cells_[y * size_.width + x];
    x += glyph.width;
  }
  return x;
}

size_t Grid::write(size_t x, size_t y, const Line& line) {
  for (const auto& span : line) x = write(x, y, span.text, span.style);
  return x;
}

// No half of a wide character may be left behind.
void Grid::put(size_t x, size_t y, Cell cell) {
  auto* row = &cells_[y * size_.width];
  if (row[x].code == 0) row[x - 1].code = U' ';
  if (x + 1 < size_.width && row[x + 1].code == 0) row[x + 1].code = U' ';
  row[x] = cell;
}

std::string Grid::text() const {
  std::string text;
  for (size_t y = 0; y < size_.height; ++y) {
    for (size_t x = 0; x < size_.width; ++x) {
      for (const auto code : {at(x, y).code, at(x, y).accent}) {
        if (code != 0) text += utf8_of(code);
      }
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace troupe::console
