#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// The whole of `text` as a decimal number.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The parts between commas, less the empty ones.
std::vector<std::string> comma_list(std::string_view text);

/// Like "1 job" or "3 jobs".
std::string counted(uint64_t count, std::string_view noun);

/// Like "512M" or "1.5G", in powers of 1024.
std::string size_text(uint64_t bytes);

/// Like "SIGTERM", or "signal 40" for one without a name.
std::string signal_text(int signal);

/// Safe to show on one line of a terminal or a log: control codes, direction overrides and bytes
/// that are not UTF-8 become escapes such as `\x1b`.
std::string printable(std::string_view text);

}  // namespace troupe
