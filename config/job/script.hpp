#pragma once

#include "config/diagnostic.hpp"

namespace troupe::config {

/// Refuses what is no script, and repairs what would keep one from running: a byte order mark,
/// another system's line ends, and a damaged or misplaced "#!". Every line keeps its number.
std::string repaired_script(std::string_view path, std::string_view text, Warnings& warnings);

/// Adds a "#!" line if there is none. Do it last, as it moves every line.
std::string with_interpreter(std::string_view path, std::string script, Warnings& warnings);

}  // namespace troupe::config
