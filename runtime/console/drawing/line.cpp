#include "runtime/console/drawing/line.hpp"

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "protocol/records/text.hpp"

namespace troupe::console {
namespace {

/// As terminals see it, whatever the user's locale. Negative for what is no character.
int width_of_code(char32_t code) {
  static const locale_t unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = ::uselocale(unicode);
  const int width = ::wcwidth(static_cast<wchar_t>(code));
  ::uselocale(before);
  return width;
}

/// The longest start of printable text that fits.
std::string_view start_within(std::string_view text, size_t columns) {
  size_t bytes = 0;
  size_t used = 0;
  for (auto rest = text; !rest.empty(); bytes = text.size() - rest.size()) {
    used += take_glyph(rest).width;
    if (used > columns) break;
  }
  return text.substr(0, bytes);
}

/// If its last span is indented, as a value after its label, its further lines are too.
size_t hanging_indent(const Line& line, size_t columns) {
  const auto& last = line.back().text;
  const auto blanks = std::min(last.find_first_not_of(' '), last.size());
  const auto indent = columns_of(line) - columns_of(last) + blanks;
  return blanks > 0 && indent < columns / 2 ? indent : 0;
}

void add_wrapped(std::vector<Line>& lines, const Line& line, size_t columns) {
  const auto indent = hanging_indent(line, columns);
  lines.emplace_back();
  size_t used = 0;
  for (const auto& span : line) {
    const auto shown = printable(span.text);
    for (std::string_view rest = shown; !rest.empty();) {
      auto part = start_within(rest, columns - used);
      const auto blank = part.rfind(' ');
      if (part.size() < rest.size() && blank != std::string_view::npos && blank > part.size() / 2) {
        part = part.substr(0, blank + 1);
      }
      lines.back().push_back({std::string{part}, span.style});
      used += columns_of(part);
      rest.remove_prefix(part.size());
      if (rest.empty()) break;
      lines.push_back({Span{std::string(indent, ' ')}});
      used = indent;
    }
  }
}

}  // namespace

Glyph take_glyph(std::string_view& text) {
  const auto before = text;
  const auto code = take_utf8(text);
  const auto bytes = before.substr(0, before.size() - text.size());
  if (bytes.size() == 1) return {code, bytes};
  const int width = width_of_code(code);
  return width < 0 ? Glyph{U'?', bytes} : Glyph{code, bytes, static_cast<size_t>(width)};
}

size_t columns_of(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return text.size();
  const auto shown = printable(text);
  size_t columns = 0;
  for (std::string_view rest = shown; !rest.empty();) columns += take_glyph(rest).width;
  return columns;
}

size_t columns_of(const Line& line) {
  size_t columns = 0;
  for (const auto& span : line) columns += columns_of(span.text);
  return columns;
}

std::string text_of(const Line& line) {
  std::string text;
  for (const auto& span : line) text += span.text;
  return text;
}

std::string repeated(std::string_view text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::string fitted(std::string_view text, size_t columns) {
  if (columns == 0) return "";
  auto shown = printable(text);
  if (columns_of(shown) > columns) shown = std::string{start_within(shown, columns - 1)} + "…";
  return shown + std::string(columns - columns_of(shown), ' ');
}

std::vector<Line> lines_of(std::string_view text, Style style) {
  std::vector<Line> lines;
  while (!text.empty()) {
    const auto line = text.substr(0, text.find('\n'));
    lines.push_back({Span{std::string{line}, style}});
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

std::vector<Line> wrapped(const std::vector<Line>& lines, size_t columns) {
  constexpr size_t widest_glyph = 2;
  std::vector<Line> all;
  for (const auto& line : lines) {
    if (columns_of(line) <= columns) {
      all.push_back(line);
    } else {
      add_wrapped(all, line, std::max(columns, widest_glyph));
    }
  }
  return all;
}

}  // namespace troupe::console
