#pragma once

// Values that both a submission and an update take. Each parser throws InputError.

#include <cstdint>
#include <string>

#include "protocol/records/time.hpp"

namespace troupe::config {

std::string parse_name(std::string_view text);
int32_t parse_priority(std::string_view text);
uint32_t parse_retries(std::string_view text);
/// Like "90s", "1:30:00" or "2-12:00:00". "unlimited" is zero.
Duration parse_time_limit(std::string_view text);

}  // namespace troupe::config
