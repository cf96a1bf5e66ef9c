#pragma once

#include <cstdint>
#include <string_view>

namespace troupe {

/// Of the messages on the Unix socket, on the link and to shepherds.
inline constexpr uint32_t protocol_version = 1;

std::string_view product_version();

}  // namespace troupe
