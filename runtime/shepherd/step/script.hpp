#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/records/ids.hpp"

namespace troupe::shepherd {

/// Writes a copy that only its owner can read. Throws.
void write_script(const std::string& path, std::string_view script, const User& owner);

/// The interpreter that the first line names, and its argument if it has one. Running that in the
/// kernel's place works on a spool that is mounted noexec, and lets a failure name the interpreter.
std::vector<std::string> interpreter_of(std::string_view script);

}  // namespace troupe::shepherd
