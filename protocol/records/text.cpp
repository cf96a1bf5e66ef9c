#include "protocol/records/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace troupe {
namespace {

/// The length of the harmless UTF-8 character that `text` starts with, or 0.
size_t harmless_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  // Below these a sequence is overlong, or for two bytes a C1 control code.
  constexpr std::array<char32_t, 5> least{0, 0, 0xa0, 0x800, 0x10000};
  const bool is_character = code >= least[length] && code <= 0x10ffff && code >> 11 != 0x1b;
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return is_character && !reorders ? length : 0;
}

}  // namespace

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) {
    if (&part != &parts.front()) text += separator;
    text += part;
  }
  return text;
}

std::vector<std::string> comma_list(std::string_view text) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const auto part = text.substr(0, text.find(','));
    if (!part.empty()) parts.emplace_back(part);
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return parts;
}

std::string counted(uint64_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string{noun} + (count == 1 ? "" : "s");
}

std::string size_text(uint64_t bytes) {
  constexpr std::string_view units = "BKMGTPE";
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  const auto tenths = std::lround(amount * 10);
  auto text = std::to_string(tenths / 10);
  if (tenths % 10 != 0) text += '.' + std::to_string(tenths % 10);
  return text + units[unit];
}

std::string signal_text(int signal) {
  const char* name = ::sigabbrev_np(signal);
  return name != nullptr ? std::string{"SIG"} + name : "signal " + std::to_string(signal);
}

std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  const auto plain = std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; });
  std::string shown{text.begin(), plain};
  text.remove_prefix(shown.size());
  while (!text.empty()) {
    const auto length = harmless_length(text);
    if (length > 0) {
      shown += text.substr(0, length);
    } else {
      const auto byte = static_cast<unsigned char>(text.front());
      shown += {'\\', 'x', digits[byte >> 4], digits[byte & 0xf]};
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

}  // namespace troupe
