#include "runtime/cli/views/table.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "protocol/records/text.hpp"
#include "protocol/records/utf8.hpp"

namespace troupe::cli {
namespace {

constexpr size_t gutter = 2;

struct Block {
  char32_t first;
  char32_t last;
  size_t width;
};

// The common accents, East Asian scripts and emoji. wcwidth() would have to load a locale.
constexpr auto unusual_widths = std::to_array<Block>({
    {0x0300, 0x036f, 0},
    {0x1100, 0x115f, 2},
    {0x200b, 0x200f, 0},
    {0x2e80, 0xa4cf, 2},
    {0xac00, 0xd7a3, 2},
    {0xf900, 0xfaff, 2},
    {0xfe00, 0xfe0f, 0},
    {0xff00, 0xff60, 2},
    {0x1f300, 0x1faff, 2},
    {0x20000, 0x3fffd, 2},
});

/// Removes the first character of valid UTF-8, and returns its width.
size_t take_character(std::string_view& text) {
  const auto code = take_utf8(text);
  for (const auto& block : unusual_widths) {
    if (code >= block.first && code <= block.last) return block.width;
  }
  return 1;
}

}  // namespace

size_t width_of(std::string_view text) {
  size_t width = std::ranges::find_if(text, [](char c) { return (c & 0x80) != 0; }) - text.begin();
  text.remove_prefix(width);
  while (!text.empty()) width += take_character(text);
  return width;
}

std::string shortened(std::string_view text, size_t columns) {
  if (width_of(text) <= columns) return std::string{text};
  size_t kept = 0;
  auto rest = text;
  for (size_t width = take_character(rest); width < columns; width += take_character(rest)) {
    kept = text.size() - rest.size();
  }
  return std::string{text.substr(0, kept)} + "…";
}

void Table::add(const std::vector<std::string>& cells) {
  row_lengths_.push_back(cells.size());
  column_widths_.resize(std::max(column_widths_.size(), cells.size()));
  for (size_t column = 0; column < cells.size(); ++column) {
    const auto text = printable(cells[column]);
    const auto width = width_of(text);
    texts_ += text;
    cells_.push_back({static_cast<uint32_t>(text.size()), static_cast<uint32_t>(width)});
    column_widths_[column] = std::max(column_widths_[column], width);
  }
}

void Table::add_fact(std::string_view label, std::string value) {
  if (!value.empty()) add({std::string{label}, std::move(value)});
}

std::string Table::text(size_t indent) const {
  std::string text;
  auto cell = cells_.begin();
  size_t written = 0;
  for (const auto length : row_lengths_) {
    size_t padding = indent;  // Owed to the next cell with something in it.
    for (size_t column = 0; column < length; ++column, ++cell) {
      if (cell->bytes > 0) {
        text.append(std::exchange(padding, 0), ' ').append(texts_, written, cell->bytes);
      }
      written += cell->bytes;
      padding += column_widths_[column] - cell->width + gutter;
    }
    text += '\n';
  }
  return text;
}

}  // namespace troupe::cli
