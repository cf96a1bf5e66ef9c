#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace troupe::shepherd {

/// Reads NAME=value lines as Nomad reads an env template: with `export`, comments, single quotes,
/// and double quotes that take JSON's escapes. Throws, naming the line but never a value.
std::vector<std::pair<std::string, std::string>> parse_variable_file(std::string_view text);

}  // namespace troupe::shepherd
