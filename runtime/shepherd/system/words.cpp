#include "runtime/shepherd/system/words.hpp"

#include <sys/random.h>

#include <algorithm>

#include "runtime/posix/fd.hpp"

namespace troupe::shepherd {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const auto part = text.substr(0, text.find(separator));
    if (!part.empty()) parts.push_back(part);
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return parts;
}

bool lists(std::string_view list, char separator, std::string_view word) {
  const auto parts = split(list, separator);
  return std::ranges::find(parts, word) != parts.end();
}

std::string abridged(std::string_view text, size_t limit) {
  if (text.size() <= limit) return std::string{text};
  constexpr std::string_view gap = "...";
  const auto inside_character = [&](size_t at) { return (text[at] & 0xc0) == 0x80; };
  size_t head = (limit - gap.size()) / 2;
  size_t tail = text.size() - head;
  while (head > 0 && inside_character(head)) --head;
  while (tail < text.size() && inside_character(tail)) ++tail;
  return std::string{text.substr(0, head)}.append(gap).append(text.substr(tail));
}

std::string random_name() {
  std::string name(16, '\0');
  if (::getrandom(name.data(), name.size(), 0) < 0) throw_errno("cannot get random bytes");
  for (char& digit : name) digit = "0123456789abcdef"[digit & 0xf];
  return name;
}

}  // namespace troupe::shepherd
