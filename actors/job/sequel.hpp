#pragma once

#include "protocol/records/event.hpp"

namespace troupe {

/// What follows the attempt that has just ended: the job is requeued, or it ends. Its next
/// attempt may not start before `fenced_at`, if that is set.
event::Any sequel(const Job& job, Instant now, std::optional<Instant> fenced_at);

}  // namespace troupe
