#pragma once

// Line charts as SVG. The page's style sheet gives them their colours.

#include <string>
#include <string_view>
#include <vector>

namespace troupe::replay {

struct Axis {
  struct Tick {
    double at = 0;
    std::string label;
  };

  std::string title;
  /// Values beyond these are drawn at the edge.
  double least = 0;
  double most = 1;
  bool is_logarithmic = false;
  std::vector<Tick> ticks;
};

struct Point {
  double x = 0;
  double y = 0;
  std::string tip;  ///< If not empty, it gets a mark that shows this to the pointer.
};

struct Chart {
  std::string title;
  std::string caption;
  Axis x;
  Axis y;
  bool is_wide = false;
  std::vector<std::vector<Point>> series;  ///< The one at index N has the class "sN".
};

/// A `<figure>`.
std::string html_of(const Chart& chart);

/// Any text as printable HTML, fit for an element or a quoted attribute.
std::string escaped(std::string_view text);

}  // namespace troupe::replay
