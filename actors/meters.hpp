#pragma once

#include <mutex>
#include <set>

#include "protocol/records/job.hpp"
#include "protocol/records/metrics.hpp"

namespace troupe {

/// What the actors of a daemon count as they work, from any thread. Reading it asks none of them.
class Meters {
 public:
  /// How a job counts among the unfinished. The scheduler counts those in its queue.
  struct Presence {
    Instant placed_at;  ///< While it is starting.
    uint32_t jobs = 0;
    JobState state = JobState::pending;
    std::optional<WaitReason> reason;
    bool operator==(const Presence&) const = default;
  };

  /// Replaces what a job's actor has entered, which at first and at last is nothing.
  void move(Presence& entered, const Presence& next);
  static Presence presence_of(const Job& job);
  /// Counts what has happened between two versions of a record.
  void count(const Job& before, const Job& after);
  void count_evaluation(Duration took);
  void count_commit(Duration took);

  /// Without the queued jobs and the actors.
  Metrics read(Instant now) const;

 private:
  void count_stages(const Attempt& attempt, size_t first, size_t last);

  mutable std::mutex mutex_;
  Metrics sums_;
  std::map<std::pair<JobState, std::optional<WaitReason>>, uint64_t> unfinished_;
  std::multiset<Instant> starting_;
};

}  // namespace troupe
