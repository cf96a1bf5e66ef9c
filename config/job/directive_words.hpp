#pragma once

#include "config/diagnostic.hpp"

namespace troupe::config {

/// Splits what follows a directive's marker into words. Quotes and backslashes work as in a shell,
/// nothing is expanded, and any bare '#' starts a comment. Pasted characters and stray spaces are
/// repaired, with a warning.
std::vector<std::string> directive_words(std::string_view text, const Place& line,
                                         Warnings& warnings);

}  // namespace troupe::config
