#pragma once

#include <ctime>

#include "runtime/posix/wall_clock.hpp"

namespace troupe::cli {

/// In the caller's time zone.
std::tm local_parts(Instant instant);
/// As `strftime` writes them.
std::string by_pattern(const std::tm& parts, const char* pattern);

/// Like "2024-05-17 09:30:05", in the caller's time zone.
std::string local_text(Instant instant);
/// The same, followed by "(3s ago)" or "(in 2h)".
std::string local_text(Instant instant, Instant now);

/// From `start` to `end`; zero if the clock was stepped back between them.
Duration elapsed(Instant start, Instant end);

}  // namespace troupe::cli
