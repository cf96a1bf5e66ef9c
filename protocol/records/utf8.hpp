#pragma once

#include <algorithm>
#include <bit>
#include <string>
#include <string_view>

namespace troupe {

/// Removes the first character of `text`, which must be valid UTF-8, and gives its code point.
inline char32_t take_utf8(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = text.substr(0, std::max(std::countl_one(lead), 1));
  text.remove_prefix(bytes.size());
  if (bytes.size() == 1) return lead;
  char32_t code = lead & (0x7fU >> bytes.size());
  for (const char byte : bytes.substr(1)) code = code << 6 | (byte & 0x3f);
  return code;
}

inline std::string utf8_of(char32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  const unsigned more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string bytes{static_cast<char>(0xff80U >> more | code >> 6 * more)};
  for (auto left = more; left-- > 0;) bytes += static_cast<char>(0x80 | (code >> 6 * left & 0x3f));
  return bytes;
}

}  // namespace troupe
