#pragma once

#include <chrono>
#include <string>

namespace troupe {

using Duration = std::chrono::microseconds;
/// Wall-clock time, for stamps that people read. Deadlines count a Duration on a steady clock.
using Instant = std::chrono::sys_time<Duration>;

/// Like "200ms", "1.5s" or "2h 5m": at most two units.
std::string to_text(Duration duration);
/// RFC 3339 in UTC, to the millisecond.
std::string to_text(Instant instant);

/// `first`, doubled for each earlier try, up to `cap`.
Duration backoff(Duration first, unsigned earlier_tries, Duration cap);

}  // namespace troupe
