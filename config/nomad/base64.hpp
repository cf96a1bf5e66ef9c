#pragma once

// How Nomad's JSON carries bytes.

#include <optional>
#include <string>
#include <string_view>

namespace troupe::config::nomad {

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

}  // namespace troupe::config::nomad
