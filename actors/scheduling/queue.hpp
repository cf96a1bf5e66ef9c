#pragma once

#include <set>
#include <unordered_map>

#include "actors/scheduling/tally.hpp"
#include "protocol/records/id_map.hpp"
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
  // Each pass reads these of every shape, so they lie together.
  ShapeId id = 0;
  const Tally* tally = nullptr;
  JobId array = 0;      ///< Whose throttle they count against.
  uint64_t demand = 0;  ///< A fingerprint, the same for other users' like demands.
  Instant first_submitted_at;
  JobId first_job = 0;
  std::optional<Duration> run_time;  ///< What the plans go by: the time limit, or a prediction.
  int32_t priority = 0;
  bool is_usable = false;  ///< It would fit the schedulable nodes if they were idle.
  std::map<JobId, Waiter> waiting;

  Claim claim;  ///< Without what is a waiter's own.
  Load least_load;
  uint64_t units = 0;   ///< The jobs and elements that wait in it.
  size_t position = 0;  ///< In the queue's list.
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
  using ShapesByKey = std::unordered_map<std::string, Shape>;
  struct Place {
    ShapesByKey::value_type* shape = nullptr;
    std::map<JobId, Waiter>::iterator waiter;
  };

  /// In no order.
  const std::vector<Shape*>& shapes() const { return shapes_; }
  /// Grows with each new shape.
  ShapeId last_shape_id() const { return last_shape_id_; }
  /// How many shapes wait in each; see `line_of`.
  const std::map<std::string, size_t, std::less<>>& lines() const { return lines_; }
  size_t size() const { return places_.size(); }
  /// Null if the job is not queued.
  const Place* find(JobId job) const { return places_.find(job); }
  /// The queued job that is this unit, or whose element it is.
  std::optional<JobId> job_of(JobId unit) const;
  std::optional<uint32_t> throttle(JobId array) const;

  /// Replaces what the job had queued with its present claim, less the units in `except`.
  void update(const Standing& standing, const Tally& tally, const RangeSet& except);
  /// One of the job's units has been placed.
  void take(JobId job, JobId unit);

 private:
  void remove(JobId job);

  ShapesByKey by_key_;
  std::vector<Shape*> shapes_;
  std::map<std::string, size_t, std::less<>> lines_;
  std::set<JobId> arrays_;
  IdMap<Place> places_;
  std::unordered_map<JobId, uint32_t> throttles_;
  ShapeId last_shape_id_ = 0;
};

}  // namespace troupe
