#pragma once

#include "runtime/replay/model/schedule.hpp"
#include "runtime/replay/model/workload.hpp"

namespace troupe::replay {

/// As many as can be told apart: eight colours, in solid and in dashed lines.
inline constexpr size_t most_schedules = 16;

/// One HTML page that compares the schedules. It has no script and loads nothing.
std::string page_of(const Workload& workload, const std::vector<Schedule>& schedules);

}  // namespace troupe::replay
