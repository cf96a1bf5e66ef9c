#include "runtime/link/trust/names.hpp"

#include <algorithm>

#include "config/diagnostic.hpp"

namespace troupe::link {

std::optional<std::string> name_fault(std::string_view text, std::string_view punctuation) {
  constexpr size_t most_bytes = 253;
  const auto is_plain = [](unsigned char c) { return c < 128 && std::isalnum(c) != 0; };
  const auto is_allowed = [&](char c) {
    return is_plain(c) || punctuation.find(c) != std::string_view::npos;
  };
  if (!text.empty() && text.size() <= most_bytes && is_plain(text.front()) &&
      std::ranges::all_of(text, is_allowed)) {
    return std::nullopt;
  }
  return config::in_quotes(text) + " is not a name: use up to " + std::to_string(most_bytes) +
         " letters, digits and any of '" + std::string{punctuation} +
         "', starting with a letter or digit";
}

}  // namespace troupe::link
