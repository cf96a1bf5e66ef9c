#include "runtime/console/model/page.hpp"

namespace troupe::console {

Sheet text_sheet(std::vector<Line> lines, const std::string& problem) {
  Sheet sheet{.form = Sheet::Form::text, .if_empty = {"…", ink::faint}};
  if (!problem.empty()) sheet.legend = {{problem, ink::bad}};
  sheet.rows.reserve(lines.size());
  for (auto& line : lines) sheet.rows.push_back({.cells = std::move(line)});
  return sheet;
}

Span instead_of_rows(const std::string& problem, bool is_known, std::string none) {
  if (!problem.empty()) return {problem, ink::bad};
  return {is_known ? std::move(none) : "…", ink::faint};
}

}  // namespace troupe::console
