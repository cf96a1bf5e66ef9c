#pragma once

#include "config/diagnostic.hpp"

namespace troupe::config {

/// The lines before the first NUL byte, where binary data begins at the latest.
std::string_view leading_text(std::string_view script);

/// Refuses what is no script, and repairs what would keep one from running: a byte order mark,
/// another system's line ends, and a damaged or misplaced "#!". Every line keeps its number.
/// A script that carries binary data stays as it is.
std::string repaired_script(std::string_view path, std::string_view text, Warnings& warnings);

/// Adds a "#!" line if there is none. Do it last, as it moves every line.
std::string with_interpreter(std::string_view path, std::string script, Warnings& warnings);

}  // namespace troupe::config
