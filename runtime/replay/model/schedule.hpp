#pragma once

// What comes of a replay, or what really happened.

#include <string>
#include <vector>

#include "protocol/records/ids.hpp"
#include "protocol/records/time.hpp"

namespace troupe::replay {

/// One attempt of a job.
struct Run {
  /// The last two follow a preemption.
  enum class Ending : unsigned char { finished, requeued, cancelled };

  JobId job = 0;
  Instant submitted;
  Instant queued;  ///< When it was submitted or, after a preemption, requeued.
  Instant start;
  Instant end;
  int64_t asked_millicpus = 0;
  int64_t booked_millicpus = 0;
  Ending ending = Ending::finished;

  Duration wait() const { return start - submitted; }
  Duration length() const { return end - start; }
};

/// Jobs that a policy did not run.
struct LeftOut {
  uint64_t count = 0;
  std::string example;  ///< Like "job 7: it needs 3 nodes".
};

struct Schedule {
  std::string policy;
  int64_t millicpus = 0;  ///< Of all nodes.
  std::vector<Run> runs;
  LeftOut refused;        ///< At their submission.
  LeftOut never_started;  ///< Still in the queue when nothing more could happen.
};

}  // namespace troupe::replay
