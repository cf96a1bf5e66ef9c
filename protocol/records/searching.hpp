#pragma once

// What those who search among actors and jobs agree on.

#include <algorithm>
#include <string_view>

namespace troupe {

/// As the `node` of api::ListActors: the controller's own actors, whichever daemon is asked.
inline constexpr const char* no_node = "";

/// Whether `part` is in `text`, whatever the case of their ASCII letters.
inline bool mentions(std::string_view text, std::string_view part) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  const auto same = [&](char a, char b) { return lower(a) == lower(b); };
  return part.empty() ||
         std::search(text.begin(), text.end(), part.begin(), part.end(), same) != text.end();
}

}  // namespace troupe
