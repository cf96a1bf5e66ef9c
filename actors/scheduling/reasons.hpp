#pragma once

#include "actors/scheduling/plan.hpp"

namespace troupe {

/// Puts the last plan's verdicts into words, once for each shape that is asked about.
class Reasons {
 public:
  Reasons(const Snapshot& snapshot, const Plan& plan, Instant now);

  /// Empty unless the job or element is queued and the plan has judged its shape.
  std::optional<Wait> of(JobId unit);
  /// The same, but only its reason need be set.
  std::optional<Wait> in_brief(JobId unit);

 private:
  std::optional<Wait> waiting_for_boot(JobId job) const;
  std::optional<Wait> waiting_for_victims(JobId job) const;
  std::optional<Wait> waiting_with_shape(JobId unit, const Queue::Place& place);
  const Verdict* verdict_on(const Shape& shape);
  std::string words_for(const Shape& shape, const Verdict& verdict) const;
  std::string no_usable_node(const Shape& shape) const;
  std::string no_resources(const Shape& shape) const;
  std::string place_in_line(JobId unit, const Queue::Place& place, WaitReason reason) const;

  const Snapshot& snapshot_;
  const Plan& plan_;
  const Instant now_;
  std::unordered_map<ShapeId, const Verdict*> verdicts_;
  std::unordered_map<ShapeId, std::string> words_;
};

/// Empty if the plan has no reservation for the job, or none at a known time.
std::optional<Instant> reserved_start(const Plan& plan, JobId unit);

}  // namespace troupe
