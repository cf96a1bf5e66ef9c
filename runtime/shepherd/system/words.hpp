#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace troupe::shepherd {

/// The non-empty parts of `text`, as views into it.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Whether `word` is one of the parts of `list`.
bool lists(std::string_view list, char separator, std::string_view word);

/// `text` in at most `limit` bytes. The middle goes, because a cause stands at a sentence's end.
std::string abridged(std::string_view text, size_t limit);

/// Sixteen random hexadecimal digits.
std::string random_name();

}  // namespace troupe::shepherd
