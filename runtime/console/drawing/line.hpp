#pragma once

// Styled text. It may hold anything: it is made printable when it is measured or drawn.

#include <string>
#include <string_view>
#include <vector>

#include "protocol/records/utf8.hpp"

namespace troupe::console {

enum class Tone : unsigned char { plain, faint, accent, good, warning, bad, special };

struct Style {
  Tone tone = Tone::plain;
  bool is_bold = false;
  bool is_inverse = false;
  bool operator==(const Style&) const = default;
};

/// Colour only adds emphasis: whatever it means is also said in words or signs.
namespace ink {
inline constexpr Style plain{};
inline constexpr Style strong{Tone::plain, true};
inline constexpr Style faint{Tone::faint};
inline constexpr Style accent{Tone::accent};
inline constexpr Style heading{Tone::accent, true};
inline constexpr Style chosen{Tone::accent, false, true};
inline constexpr Style good{Tone::good};
inline constexpr Style warning{Tone::warning};
inline constexpr Style bad{Tone::bad, true};
inline constexpr Style alarm{Tone::bad, true, true};
inline constexpr Style special{Tone::special};
}  // namespace ink

struct Span {
  std::string text;
  Style style;
};

using Line = std::vector<Span>;

struct Glyph {
  char32_t code = U' ';
  std::string_view bytes;
  size_t width = 1;  ///< In columns: 0 for an accent, 2 for most of East Asia's signs.
};

/// Removes the first character of printable text.
Glyph take_glyph(std::string_view& text);

size_t columns_of(std::string_view text);
size_t columns_of(const Line& line);
std::string text_of(const Line& line);
std::string repeated(std::string_view text, size_t times);
/// With blanks added after it, or cut with an ellipsis.
std::string fitted(std::string_view text, size_t columns);

std::vector<Line> lines_of(std::string_view text, Style style = ink::plain);
/// Breaks after a blank where it can.
std::vector<Line> wrapped(const std::vector<Line>& lines, size_t columns);

}  // namespace troupe::console
