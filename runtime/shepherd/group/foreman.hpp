#pragma once

#include "runtime/shepherd/step/foreman_seat.hpp"

namespace troupe::shepherd {

/// Runs the tasks of a group, and tells the shepherd how they fare. It throws only while none of
/// them has run.
void run_foreman(const ForemanSeat& seat);

}  // namespace troupe::shepherd
