#pragma once

// What users have consumed, and how that fades.

#include "protocol/records/consumption.hpp"
#include "protocol/records/site_programs.hpp"

namespace troupe {

/// Adds an attempt that has ended. One whose program never started costs nothing.
void charge(UserHistory& history, const HookedAttempt& ended, Duration half_life);

/// Lets its decayed part fade until `now`.
Consumption as_of(Instant now, Consumption consumption, Duration half_life);

/// How long a job of this user will probably run: the mean of the last two, within its limit.
std::optional<Duration> predicted_run_time(const UserHistory& history,
                                           std::optional<Duration> time_limit);

inline double in_seconds(Duration span) { return std::chrono::duration<double>{span}.count(); }

}  // namespace troupe
