#include "runtime/console/drawing/table.hpp"

#include <algorithm>
#include <numeric>

namespace troupe::console {
namespace {

constexpr size_t column_gap = 2;
constexpr size_t least_for_words = 12;

std::string heading_of(const Sheet& sheet, size_t column) {
  return std::string{sheet.columns[column].heading} + (sheet.sorted_by == column ? "▾" : "");
}

/// Zero for a column that is left out. Those that are not needed go first; then the widest shrink.
std::vector<size_t> column_widths(const Sheet& sheet, size_t room) {
  const auto last = sheet.columns.size() - 1;
  std::vector<size_t> widths(last);
  for (size_t i = 0; i < last; ++i) {
    widths[i] = columns_of(heading_of(sheet, i));
    for (const auto& row : sheet.rows) {
      widths[i] = std::max(widths[i], columns_of(row.cells[i].text));
    }
  }
  const auto taken = [&] {
    return std::accumulate(widths.begin(), widths.end(), size_t{0}, [](size_t sum, size_t width) {
      return width == 0 ? sum : sum + width + column_gap;
    });
  };
  auto least_for_last = std::max(least_for_words, columns_of(heading_of(sheet, last)));
  const auto is_tight = [&] { return taken() + least_for_last > room; };
  for (auto i = last; i-- > 0 && is_tight();) {
    if (sheet.columns[i].need == Column::Need::if_room && sheet.sorted_by != i) widths[i] = 0;
  }
  if (is_tight() && sheet.columns.back().need == Column::Need::if_room) least_for_last = 0;
  while (is_tight()) {
    auto& widest = *std::ranges::max_element(widths);
    if (widest <= least_for_words) break;
    --widest;
  }
  widths.push_back(least_for_last == 0 ? 0 : room - std::min(room, taken()));
  return widths;
}

void draw_cells(Grid& grid, size_t y, const Sheet& sheet, const std::vector<size_t>& widths,
                const Line& cells, bool is_selected) {
  if (is_selected) grid.write(0, y, std::string(grid.size().width, ' '), ink::chosen);
  size_t x = 1;
  for (size_t i = 0; i < widths.size(); ++i) {
    if (widths[i] == 0) continue;
    const auto& [text, style] = cells[i];
    const bool is_number = sheet.columns[i].holds == Column::Holds::numbers;
    const auto indent = is_number ? widths[i] - std::min(widths[i], columns_of(text)) : 0;
    grid.write(x + indent, y, fitted(text, widths[i] - indent), is_selected ? ink::chosen : style);
    x += widths[i] + column_gap;
  }
}

}  // namespace

void draw_table(Grid& grid, size_t y, const Sheet& sheet, const Window& window) {
  const auto widths = column_widths(sheet, grid.size().width - 2);
  Line headings;
  headings.reserve(widths.size());
  for (size_t i = 0; i < widths.size(); ++i) {
    headings.push_back({heading_of(sheet, i), sheet.sorted_by == i ? ink::heading : ink::strong});
  }
  draw_cells(grid, y, sheet, widths, headings, false);
  for (auto i = window.top; i < std::min(window.top + window.lines, sheet.rows.size()); ++i) {
    draw_cells(grid, ++y, sheet, widths, sheet.rows[i].cells, i == window.selected);
  }
}

}  // namespace troupe::console
