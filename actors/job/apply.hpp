#pragma once

#include "protocol/records/event.hpp"

namespace troupe {

/// The only way in which a job's record changes. It decides nothing, so a job's events can be
/// replayed.
void apply(const JobEvent& event, Job& job);

}  // namespace troupe
