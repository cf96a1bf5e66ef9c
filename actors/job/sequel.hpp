#pragma once

#include "protocol/records/event.hpp"

namespace troupe {

/// What follows the attempt that has just ended: the job is requeued, or it ends.
event::Any sequel(const Job& job, Instant now);

}  // namespace troupe
