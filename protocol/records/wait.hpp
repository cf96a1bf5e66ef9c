#pragma once

#include <string>

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

TROUPE_ENUM(WaitReason, held, dependency, begin_time, throttle, limit, priority, resources,
            no_usable_node, node_booting, dispatch, prolog, launch, killing, epilog)

/// What a job waits for. A job that runs or has ended has no reason, but still a detail.
struct Wait {
  std::optional<WaitReason> reason;
  std::string detail;
  std::optional<Instant> since;
  std::optional<Instant> deadline;  ///< When Troupe takes the next step that `detail` names.
  std::optional<Instant> expected_start;
  TROUPE_RECORD(Wait, reason, detail, since, deadline, expected_start)
};

}  // namespace troupe
