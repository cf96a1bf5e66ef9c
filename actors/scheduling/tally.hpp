#pragma once

#include "actors/scheduling/terms.hpp"
#include "protocol/records/resources.hpp"

namespace troupe {

/// What some jobs hold and wait for.
struct Load {
  int64_t running_jobs = 0;
  int64_t queued_jobs = 0;  ///< Running ones too.
  int64_t millicpus = 0;
  int64_t memory_bytes = 0;
  int64_t gpus = 0;

  /// Of one running job.
  static Load of(const Resources& booked) {
    return {1, 0, booked.millicpus, booked.memory_bytes, booked.count_of(gpu)};
  }

  void add(const Load& other, int64_t times = 1) {
    running_jobs += other.running_jobs * times;
    queued_jobs += other.queued_jobs * times;
    millicpus += other.millicpus * times;
    memory_bytes += other.memory_bytes * times;
    gpus += other.gpus * times;
  }
};

/// The unfinished jobs of one association.
struct Tally {
  Association association;
  Terms terms;
  int32_t fair_share_points = 0;
  Load load;
  // What the running jobs had used at `used_at`. From then on it grows with `load`.
  double cpu_seconds = 0;
  double gpu_seconds = 0;
  Instant used_at;
  size_t references = 0;  ///< From jobs and bookings.
};

using Tallies = std::map<Association, Tally>;

}  // namespace troupe
