#include "runtime/cli/views/shell.hpp"

#include <algorithm>
#include <cctype>

#include "protocol/records/text.hpp"

namespace troupe::cli {

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view{"%+,-./:=@_"}.find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string{word};
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string{letter};
  return quoted + '\'';
}

std::string shell_words(std::vector<std::string> words) {
  for (auto& word : words) word = shell_word(word);
  return join(words, " ");
}

}  // namespace troupe::cli
