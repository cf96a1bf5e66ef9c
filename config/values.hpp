#pragma once

// Single values as people write them. Each parser throws InputError, saying what it expects.

#include <string_view>

#include "config/diagnostic.hpp"
#include "protocol/records/time.hpp"

namespace troupe::config {

/// Like "512M" or "1.5G", in powers of 1024.
int64_t parse_size(std::string_view text);
/// Like "200ms", "90s" or "1h30m".
Duration parse_duration(std::string_view text);
/// Like "USR1", "sigusr1" or "10".
int parse_signal(std::string_view text);

}  // namespace troupe::config
