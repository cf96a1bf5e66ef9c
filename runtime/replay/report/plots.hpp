#pragma once

#include "runtime/replay/model/schedule.hpp"
#include "runtime/replay/report/chart.hpp"

namespace troupe::replay {

/// The charts that compare the schedules, each with one series for each. None if nothing ran.
std::vector<Chart> plots_of(const std::vector<Schedule>& schedules);

}  // namespace troupe::replay
