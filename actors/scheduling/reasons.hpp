#pragma once

#include "actors/scheduling/plan.hpp"
#include "protocol/records/refusal.hpp"

namespace troupe {

/// Puts the last plan's verdicts into words, once for each shape that is asked about.
class Reasons {
 public:
  Reasons(const Snapshot& snapshot, const Plan& plan) : snapshot_{snapshot}, plan_{plan} {}

  /// Empty unless the job is queued and the plan has judged its shape.
  std::optional<Wait> of(JobId job);

 private:
  std::string words_for(const Shape& shape, const Waiter& waiter, WaitReason reason) const;

  const Snapshot& snapshot_;
  const Plan& plan_;
  std::unordered_map<ShapeId, std::string> words_;
};

/// Refuses a demand that no known nodes could ever meet. While none has CPUs, any may wait.
std::optional<Refusal> refuse_the_impossible(const Demand& demand, const Ledger& ledger);

}  // namespace troupe
