#pragma once

// Axes that cover a range and have round ticks.

#include "protocol/records/time.hpp"
#include "runtime/replay/report/chart.hpp"

namespace troupe::replay {

/// Logarithmic, in seconds.
Axis duration_axis(std::string title, double least, double most);
/// Logarithmic, from 1.
Axis decade_axis(std::string title, double most);
/// From 0; logarithmic if it would otherwise hide the small values.
Axis count_axis(std::string title, double most);
/// From 0 to 1.
Axis percent_axis(std::string title);
/// In seconds since `first`.
Axis time_axis(Instant first, Instant last);

}  // namespace troupe::replay
