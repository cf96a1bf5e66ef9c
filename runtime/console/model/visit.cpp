#include "runtime/console/model/visit.hpp"

#include <algorithm>

#include "protocol/records/searching.hpp"

namespace troupe::console {
namespace {

/// How far a key moves, in rows.
std::optional<int64_t> distance_of(Key pressed, const Window& window, const Sheet& sheet) {
  const auto line = static_cast<int64_t>(window.rows_per_line);
  const auto screen = line * static_cast<int64_t>(window.lines);
  const bool has_sides = sheet.form == Sheet::Form::tiles;
  switch (pressed) {
    case U'k':
    case key::up: return -line;
    case U'j':
    case key::down: return line;
    case key::left: return has_sides ? std::optional{-1} : std::nullopt;
    case key::right: return has_sides ? std::optional{1} : std::nullopt;
    case key::page_up: return -screen;
    case key::page_down: return screen;
    case U'g':
    case key::home: return -std::ssize(sheet.rows);
    case U'G':
    case key::end: return std::ssize(sheet.rows);
    default: return std::nullopt;
  }
}

size_t moved(size_t from, int64_t distance, size_t last) {
  return std::clamp<int64_t>(static_cast<int64_t>(from) + distance, 0, static_cast<int64_t>(last));
}

}  // namespace

void Visit::set_filter(std::string filter) {
  if (filter == filter_) return;
  filter_ = std::move(filter);
  start_at_top();
}

void Visit::start_at_top() {
  window_.top = window_.selected = 0;
  selected_id_.reset();
  follows_end_ = true;
}

bool Visit::move(Key pressed) {
  const auto distance = distance_of(pressed, window_, sheet_);
  if (!distance || sheet_.rows.empty()) return distance.has_value();
  if (sheet_.selects()) {
    window_.selected = moved(window_.selected, *distance, sheet_.rows.size() - 1);
    selected_id_ = sheet_.rows[window_.selected].id;
  } else {
    window_.top = moved(window_.top, *distance, lowest_top());
    follows_end_ = window_.top == lowest_top();
  }
  return true;
}

Surroundings Visit::refresh(const Scene& scene) {
  sheet_ = page_->sheet(scene);
  if (!filter_.empty()) apply_filter();
  if (!sheet_.selects()) wrap_text(std::max<size_t>(scene.size.width, 4) - 2);
  fit(window_, sheet_, scene.size);
  keep_in_view();
  const auto first = window_.top * window_.rows_per_line;
  Focus focus{.first = first,
              .end = std::min(first + window_.lines * window_.rows_per_line, sheet_.rows.size())};
  if (sheet_.selects() && !sheet_.rows.empty()) focus.selected = window_.selected;
  return page_->surroundings(scene, focus);
}

void Visit::apply_filter() {
  if (sheet_.has_applied_filter) return;
  std::erase_if(sheet_.rows,
                [&](const Row& row) { return !mentions(text_of(row.cells), filter_); });
  sheet_.if_empty = {"Nothing matches.", ink::faint};
}

void Visit::wrap_text(size_t width) {
  std::vector<Line> lines;
  lines.reserve(sheet_.rows.size());
  for (auto& row : sheet_.rows) lines.push_back(std::move(row.cells));
  sheet_.rows = text_sheet(wrapped(lines, width)).rows;
}

void Visit::keep_in_view() {
  const auto& rows = sheet_.rows;
  if (sheet_.form == Sheet::Form::log && follows_end_) window_.top = lowest_top();
  window_.top = std::min(window_.top, lowest_top());
  if (!sheet_.selects() || rows.empty()) return;
  if (selected_id_) {
    const auto found = std::ranges::find(rows, *selected_id_, &Row::id);
    if (found != rows.end()) window_.selected = found - rows.begin();
  }
  window_.selected = std::min(window_.selected, rows.size() - 1);
  if (selected_id_) selected_id_ = rows[window_.selected].id;
  const auto line = window_.selected / window_.rows_per_line;
  // Some lines beneath it stay in view too, such as those that have just unfolded.
  const auto most_above = window_.lines - 1 - window_.lines / 3;
  window_.top =
      std::min(std::clamp(window_.top, line - std::min(line, most_above), line), lowest_top());
}

size_t Visit::lowest_top() const {
  const auto lines = (sheet_.rows.size() + window_.rows_per_line - 1) / window_.rows_per_line;
  return lines - std::min(lines, window_.lines);
}

}  // namespace troupe::console
