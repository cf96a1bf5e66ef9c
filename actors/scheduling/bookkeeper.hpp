#pragma once

#include <memory>

#include "actors/scheduling/plan.hpp"

namespace troupe {

/// Keeps the snapshot in step with the jobs' records, and turns proposals into offers. An offer
/// stays booked until its job's standing shows it accepted or void.
class Bookkeeper {
 public:
  std::shared_ptr<const Snapshot> snapshot() const { return snapshot_; }

  void update_node(NodeStatus status, uint64_t serial = 0) {
    snapshot_->ledger.update_node(std::move(status), serial);
  }
  void remove_node(const std::string& name) { snapshot_->ledger.remove_node(name); }

  /// Whether the standing could let a job start, or change why one waits.
  bool update(const Standing& standing);

  /// Books the proposals that still hold. The offers are by job, and lack their term.
  std::map<JobId, Offer> book(const std::vector<Proposal>& proposals);

  /// What the job has been offered and not yet answered, for an actor that may have lost it.
  std::optional<Offer> open_offer(JobId job) const;

 private:
  struct Offered {
    uint64_t ticket = 0;
    RangeSet units;
  };

  const RangeSet& settle_offers(const Standing& standing);

  std::shared_ptr<Snapshot> snapshot_ = std::make_shared<Snapshot>();
  std::unordered_map<JobId, uint64_t> versions_;
  std::unordered_map<JobId, Offered> offers_;
};

}  // namespace troupe
