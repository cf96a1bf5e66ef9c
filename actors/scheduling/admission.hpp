#pragma once

#include <deque>

#include "actors/scheduling/snapshot.hpp"
#include "protocol/records/refusal.hpp"

namespace troupe {

/// Refuses a demand that no known nodes could ever meet. While none has CPUs, any may wait.
std::optional<Refusal> refuse_the_impossible(const Demand& demand, const Snapshot& snapshot);

/// Holds submissions to the limits. Those that it has let in count at once, though their standings
/// come only when they are on disk.
class Turnstile {
 public:
  /// `units` are the jobs that would be added to the queue. `clock` is any steady one.
  std::optional<Refusal> admit(const Association& association, const Demand& demand, uint64_t units,
                               const Snapshot& snapshot, Duration clock);
  void on_standing(const Standing& standing);

 private:
  struct Admitted {
    Association association;
    int64_t units = 0;
    Duration at{};
  };

  std::deque<Admitted> admitted_;
};

}  // namespace troupe
