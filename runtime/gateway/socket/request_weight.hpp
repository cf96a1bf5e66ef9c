#pragma once

// One byte of msgpack can stand for a whole record, so a request is weighed before it is decoded.

#include <optional>
#include <string_view>

namespace troupe {

// Room for the longest command line and the largest configuration.
inline constexpr size_t most_request_values = size_t{1} << 20;
inline constexpr size_t most_request_records = size_t{1} << 17;

/// About the memory that `body` takes once decoded; nothing if it passes either limit. A malformed
/// body is weighed up to its fault, where decoding stops too.
std::optional<size_t> weight_of_request(std::string_view body);

}  // namespace troupe
