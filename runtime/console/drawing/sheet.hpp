#pragma once

// What a page shows, before it is fitted to the screen.

#include <optional>

#include "runtime/console/drawing/grid.hpp"

namespace troupe::console {

struct Column {
  enum class Holds { words, numbers };
  enum class Need { always, if_room };

  std::string_view heading;
  Holds holds = Holds::words;
  Need need = Need::always;
};

struct Row {
  std::string id;  ///< The selection stays with it when the rows change.
  Line cells;      ///< In a table, a span for each column.
};

struct Sheet {
  /// Tables and tiles have a selection. Text scrolls, and a log also follows its end.
  enum class Form { table, tiles, text, log };

  Form form = Form::table;
  std::string remark;           ///< Follows the title.
  std::vector<Column> columns;  ///< The last one gets the room that is left.
  std::optional<size_t> sorted_by;
  Line legend;  ///< Stands where a table has its headings.
  std::vector<Row> rows;
  Span if_empty;
  bool has_applied_filter = false;
  size_t tile_width = 0;
  size_t pane_height = 0;

  bool selects() const { return form == Form::table || form == Form::tiles; }
};

/// More about the selected row.
struct Pane {
  std::string title;
  std::vector<Line> lines;
  bool shows_its_end = false;
};

/// The part of a sheet that is on the screen.
struct Window {
  size_t top = 0;  ///< In lines.
  size_t lines = 1;
  size_t rows_per_line = 1;
  size_t selected = 0;
};

/// All that is on the screen.
struct Frame {
  Line tabs;
  Line summary;
  Line title;
  Sheet sheet;
  Window window;
  std::vector<Pane> panes;
  Line footer;
  std::string question;
};

/// The lines between the title and the footer.
inline size_t body_height(Size size) { return size.height > 3 ? size.height - 3 : 1; }
/// Sets how many rows a window holds.
void fit(Window& window, const Sheet& sheet, Size size);
/// Two panes stand side by side if there is room.
size_t pane_width(Size size, size_t panes);
Grid draw(const Frame& frame, Size size);

}  // namespace troupe::console
