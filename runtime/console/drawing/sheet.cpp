#include "runtime/console/drawing/sheet.hpp"

#include <algorithm>

#include "runtime/console/drawing/table.hpp"

namespace troupe::console {
namespace {

constexpr Size least_size{40, 8};
constexpr size_t body_top = 2;

size_t heading_lines(const Sheet& sheet) {
  return sheet.form == Sheet::Form::table || !sheet.legend.empty() ? 1 : 0;
}

/// Text is tiles too, one to a line.
void draw_tiles(Grid& grid, size_t y, const Sheet& sheet, const Window& window) {
  const auto first = window.top * window.rows_per_line;
  const auto end = std::min(first + window.lines * window.rows_per_line, sheet.rows.size());
  for (auto i = first; i < end; ++i) {
    const auto x = (i - first) % window.rows_per_line * sheet.tile_width;
    const auto line = y + (i - first) / window.rows_per_line;
    if (sheet.selects() && i == window.selected) grid.write(x, line, "▸", ink::chosen);
    grid.write(x + 1, line, sheet.rows[i].cells);
  }
}

void draw_sheet(Grid& grid, const Sheet& sheet, const Window& window) {
  const auto top = body_top + heading_lines(sheet);
  if (sheet.form == Sheet::Form::table) {
    draw_table(grid, body_top, sheet, window);
  } else {
    grid.write(1, body_top, sheet.legend);
    draw_tiles(grid, top, sheet, window);
  }
  if (sheet.rows.empty()) grid.write(1, top, sheet.if_empty.text, sheet.if_empty.style);
}

void draw_pane(Grid& grid, const Pane& pane, size_t x, size_t y, Size size) {
  if (size.height == 0) return;
  grid.write(x, y, repeated("─", size.width), ink::faint);
  const auto title = ' ' + pane.title + ' ';
  grid.write(x + 1, y, fitted(title, std::min(columns_of(title), size.width - 2)), ink::heading);
  const auto lines = wrapped(pane.lines, size.width - 2);
  const auto shown = std::min(lines.size(), size.height - 1);
  const auto first = pane.shows_its_end ? lines.size() - shown : 0;
  for (size_t i = 0; i < shown; ++i) grid.write(x + 1, y + 1 + i, lines[first + i]);
}

void draw_panes(Grid& grid, const std::vector<Pane>& panes, size_t height) {
  const auto size = grid.size();
  const auto width = pane_width(size, panes.size());
  auto y = size.height - 1 - height;
  for (size_t i = 0; i < panes.size(); ++i) {
    if (width < size.width) {
      draw_pane(grid, panes[i], i * (size.width - width), y, {width, height});
      continue;
    }
    // Each leaves the next at least a title and two lines.
    const auto left = size.height - 1 - y;
    const auto own = i + 1 == panes.size() ? left
                                           : std::min(wrapped(panes[i].lines, width - 2).size() + 1,
                                                      left - std::min<size_t>(left, 3));
    draw_pane(grid, panes[i], 0, y, {width, own});
    y += own;
  }
}

void draw_question(Grid& grid, const std::string& question) {
  const auto size = grid.size();
  const auto width = std::min(std::max<size_t>(columns_of(question), 30), size.width - 8);
  auto lines = wrapped(lines_of(question, ink::strong), width);
  lines.resize(std::min(lines.size(), size.height - 6) + 1);
  lines.push_back(
      {{"y", ink::heading}, {" yes   ", ink::plain}, {"n", ink::heading}, {" no", ink::plain}});
  const auto x = (size.width - width - 4) / 2;
  auto y = (size.height - lines.size() - 2) / 2;
  const auto edge = repeated("─", width + 2);
  const auto sides = "│" + std::string(width + 2, ' ') + "│";
  grid.write(x, y++, "┌" + edge + "┐", ink::warning);
  for (const auto& line : lines) {
    grid.write(x, y, sides, ink::warning);
    grid.write(x + 2, y++, line);
  }
  grid.write(x, y, "└" + edge + "┘", ink::warning);
}

/// Where the window is, if not all rows fit.
std::string position_in(const Sheet& sheet, const Window& window) {
  if (sheet.rows.size() <= window.lines * window.rows_per_line) return "";
  const auto at = sheet.selects() ? window.selected + 1 : window.top + window.lines;
  return ' ' + std::to_string(at) + '/' + std::to_string(sheet.rows.size()) + ' ';
}

}  // namespace

void fit(Window& window, const Sheet& sheet, Size size) {
  const auto taken = heading_lines(sheet) + sheet.pane_height;
  window.lines = std::max(body_height(size), taken + 1) - taken;
  window.rows_per_line =
      sheet.tile_width == 0 ? 1 : std::max<size_t>(size.width / sheet.tile_width, 1);
}

size_t pane_width(Size size, size_t panes) {
  return panes == 2 && size.width >= 100 ? (size.width - 1) / 2 : size.width;
}

Grid draw(const Frame& frame, Size size) {
  Grid grid{size};
  if (size.width < least_size.width || size.height < least_size.height) {
    grid.write(0, 0, "Too small; q quits", ink::warning);
    return grid;
  }
  const auto tabs_end = grid.write(0, 0, frame.tabs);
  if (const auto width = columns_of(frame.summary); tabs_end + width < size.width) {
    grid.write(size.width - width - 1, 0, frame.summary);
  }
  grid.write(0, 1, repeated("─", size.width), ink::faint);
  const auto title_end = grid.write(1, 1, frame.title);
  if (const auto at = position_in(frame.sheet, frame.window); title_end + at.size() < size.width) {
    grid.write(size.width - at.size() - 1, 1, at, ink::faint);
  }
  draw_sheet(grid, frame.sheet, frame.window);
  draw_panes(grid, frame.panes, std::min(frame.sheet.pane_height, body_height(size)));
  grid.write(1, size.height - 1, frame.footer);
  if (!frame.question.empty()) draw_question(grid, frame.question);
  return grid;
}

}  // namespace troupe::console
