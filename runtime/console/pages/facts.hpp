#pragma once

#include "runtime/console/drawing/line.hpp"

namespace troupe::console {

/// The page that a command prints, with its labels set off: whatever starts a line and is followed
/// by two blanks.
inline std::vector<Line> facts_in(std::string_view page) {
  auto lines = lines_of(page);
  for (auto& line : lines) {
    const auto text = line.front().text;
    const auto gap = text.find("  ");
    if (gap == std::string::npos) continue;
    line = {{text.substr(0, gap), ink::accent}, {text.substr(gap), ink::plain}};
  }
  return lines;
}

}  // namespace troupe::console
