#pragma once

#include <string_view>

#include "protocol/records/time.hpp"

namespace troupe::config {

/// Like "now+1hour", "10m", "16:00", "teatime", "tomorrow", "06/30/31" or "2031-06-30T16:00:00Z".
/// Without a zone it is local time, and a time of day alone is its next occurrence.
/// Throws InputError.
Instant parse_begin_time(std::string_view text, Instant now);

}  // namespace troupe::config
