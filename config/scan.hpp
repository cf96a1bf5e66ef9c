#pragma once

// Small steps over ASCII text. None depends on the locale.

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace troupe::config {

inline constexpr std::string_view blanks = " \t\r\n\v\f";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool contains(std::string_view text, char c) { return text.find(c) != text.npos; }
constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

/// One digit or more, and nothing else.
bool is_number(std::string_view text);
/// Fit to name a node, feature or resource: letters, digits and `_.-+@`.
bool is_plain_name(std::string_view text);

std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string_view trim(std::string_view text, std::string_view unwanted = blanks);

/// With leading zeros, if it has fewer than `width` digits.
std::string zero_padded(uint64_t number, size_t width);

/// Splits at each of `separators`, and keeps empty parts.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
/// What is before and after the first `separator`; without one, `text` and nothing.
std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator);

/// Removes `prefix` if `text` starts with it.
bool skip(std::string_view& text, std::string_view prefix);

/// Removes and returns the leading characters that are `wanted`.
template <class Predicate>
std::string_view take_while(std::string_view& text, Predicate wanted) {
  size_t size = 0;
  while (size < text.size() && wanted(text[size])) ++size;
  const auto taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

}  // namespace troupe::config
