#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace troupe::cli {

/// `word` as a POSIX shell must be given it; quoted only if need be.
std::string shell_word(std::string_view word);
std::string shell_words(std::vector<std::string> words);

}  // namespace troupe::cli
