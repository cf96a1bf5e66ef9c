#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace troupe::link {

/// Why `text` is not a name, by default a node's. Names end up in actors' paths, host lists and
/// constraints, which give meaning to punctuation.
std::optional<std::string> name_fault(std::string_view text, std::string_view punctuation = "-_.");

}  // namespace troupe::link
