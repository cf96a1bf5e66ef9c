#pragma once

#include <unordered_map>

#include "actors/scheduling/tally.hpp"
#include "protocol/records/standing.hpp"

namespace troupe {

struct Waiter {
  JobRef ref;
  uint64_t ticket = 0;
  Instant submitted_at;
  RangeSet ready;  ///< Never empty.
};

using ShapeId = uint64_t;

/// The jobs that ask for the same thing on the same terms. The earliest has the highest priority,
/// and if it cannot start neither can the others. So a pass over the queue costs the number of
/// shapes and not of jobs.
struct Shape {
  ShapeId id = 0;
  Claim claim;  ///< Without what is a waiter's own.
  const Tally* tally = nullptr;
  JobId array = 0;      ///< Whose throttle they count against.
  uint64_t demand = 0;  ///< A fingerprint, the same for other users' like demands.
  Load least_load;
  std::map<JobId, Waiter> waiting;

  // Kept up by the bookkeeper.
  std::optional<Duration> run_time;  ///< What the plans go by: the time limit, or a prediction.
  bool is_usable = false;            ///< It would fit the schedulable nodes if they were idle.
  std::optional<uint64_t> judged_layout;
};

/// Where a shape waits for backfill reservations: in its advance reservation, or else its
/// partition.
inline const std::string& line_of(const Shape& shape) {
  const auto& reservation = shape.claim.reservation;
  return reservation.empty() ? shape.tally->association.partition : reservation;
}

/// The jobs that only the scheduler keeps from starting.
class Queue {
 public:
  using Shapes = std::map<std::string, Shape>;
  struct Place {
    Shapes::iterator shape;
    std::map<JobId, Waiter>::iterator waiter;
  };

  const Shapes& shapes() const { return shapes_; }
  Shapes& shapes() { return shapes_; }
  size_t size() const { return places_.size(); }
  /// Null if the job is not queued.
  const Place* find(JobId job) const;
  std::optional<uint32_t> throttle(JobId array) const;

  /// Replaces what the job had queued with its present claim, less the units in `except`.
  void update(const Standing& standing, const Tally& tally, const RangeSet& except);
  /// One of the job's units has been placed.
  void take(JobId job, JobId unit);

 private:
  void remove(JobId job);

  Shapes shapes_;
  std::unordered_map<JobId, Place> places_;
  std::unordered_map<JobId, uint32_t> throttles_;
  ShapeId last_shape_id_ = 0;
};

}  // namespace troupe
