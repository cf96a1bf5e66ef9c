#pragma once

#include <unordered_map>

#include "protocol/records/standing.hpp"

namespace troupe {

/// A place in the queue: higher priority first, then the earlier submission.
struct Rank {
  int32_t priority = 0;
  JobId job = 0;

  bool operator==(const Rank&) const = default;
  bool operator<(const Rank& other) const {
    return priority != other.priority ? priority > other.priority : job < other.job;
  }
};

struct Waiter {
  JobRef ref;
  JobId array = 0;  ///< Whose throttle it counts against: its own id, or its array's.
  uint64_t ticket = 0;
  RangeSet ready;  ///< Never empty.
};

using ShapeId = uint64_t;

/// The jobs that ask for the same thing. If the first cannot start, neither can the others, so a
/// pass over the queue costs the number of shapes and not of jobs.
struct Shape {
  ShapeId id = 0;
  Demand demand;
  std::optional<Duration> time_limit;
  std::vector<std::string> shunned;
  std::map<Rank, Waiter> waiting;
};

/// The jobs that only the scheduler keeps from starting.
class Queue {
 public:
  using Shapes = std::map<std::string, Shape>;
  struct Place {
    Shapes::iterator shape;
    std::map<Rank, Waiter>::iterator waiter;
  };

  const Shapes& shapes() const { return shapes_; }
  size_t size() const { return places_.size(); }
  /// Null if the job is not queued.
  const Place* find(JobId job) const;
  std::optional<uint32_t> throttle(JobId array) const;

  /// Replaces what the job had queued with its present claim, less the units in `except`.
  void update(const Standing& standing, const RangeSet& except);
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
