#pragma once

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe::simulation {

TROUPE_ENUM(Promise, nothing_is_lost, no_false_success, no_silent_wait, no_double_run,
            no_double_booking, it_heals)

struct Violation {
  Promise promise = Promise::it_heals;
  Duration at{};
  std::string facts;
};

/// Like `"No double run" is broken at 81.250000: ...`.
std::string verdict_text(const Violation& violation);

/// Seconds since a run's start, to the microsecond.
std::string moment_text(Duration time);

}  // namespace troupe::simulation
