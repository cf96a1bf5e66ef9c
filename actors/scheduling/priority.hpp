#pragma once

#include "actors/scheduling/queue.hpp"

namespace troupe {

/// A job's priority, part by part.
struct Priority {
  int32_t tier = 0;  ///< Counts before all points; see Terms.
  int32_t own = 0;
  int32_t qos = 0;
  int32_t partition = 0;
  int32_t age = 0;
  int32_t fair_share = 0;

  int64_t points() const { return int64_t{own} + qos + partition + age + fair_share; }
};

Priority priority_of(const Shape& shape, const Waiter& waiter, const PriorityPolicy& policy,
                     Instant now);

/// Why the first stands before the second, like "it has priority 30 (QOS 30) against 0".
std::string why_ahead(const Priority& first, const Priority& second);

}  // namespace troupe
