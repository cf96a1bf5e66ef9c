#pragma once

#include "actors/scheduling/placement.hpp"
#include "actors/scheduling/plan.hpp"

namespace troupe {

/// Keeps the snapshot in step with the jobs' records, and turns proposals into offers. An offer
/// stays booked until its job's standing shows it accepted or void.
class Bookkeeper {
 public:
  std::shared_ptr<const Snapshot> snapshot() const { return snapshot_; }
  const History& history() const { return history_; }

  void configure(std::shared_ptr<const ClusterConfig> config);
  void update_node(NodeStatus status, uint64_t serial = 0) {
    snapshot_->ledger.update_node(std::move(status), serial);
  }
  void remove_node(const std::string& name) { snapshot_->ledger.remove_node(name); }
  void update_history(const std::string& user, UserHistory history) {
    history_.users[user] = std::move(history);
  }
  /// Whether the standing could let a job start, or change why one waits.
  bool update(const Standing& standing);

  /// Works out what a plan needs and what changes with time. Call it before each evaluation.
  void prepare(Instant now);
  /// When time alone may next change a plan.
  std::optional<Instant> next_change(Instant now) const;

  /// Books the proposals that still hold. The offers are by job, and lack their term.
  std::map<JobId, Offer> book(const std::vector<Proposal>& proposals, Instant now);
  /// What to tell those of a plan's victims that have yet to begin to stop.
  std::map<JobId, Preempt> preemptions(const Plan& plan) const;

  /// What the job has been offered and not yet answered, for an actor that may have lost it.
  std::optional<Offer> open_offer(JobId job) const;

 private:
  struct Known {
    uint64_t version = 0;
    Tally* tally = nullptr;
    uint64_t units = 0;
  };
  struct Offered {
    uint64_t ticket = 0;
    RangeSet units;
  };

  Tally& refer_to(const Association& association);
  void let_go(Tally* tally);
  void enter_booking(JobId unit, Booking booking);
  void release(JobId unit);
  const RangeSet& settle_offers(const Standing& standing);
  bool update_booking(const Standing& standing, Tally& tally);
  std::optional<Duration> run_time_of(const Tally& tally, std::optional<Duration> limit) const;
  void outlive_predictions(Instant now);
  void judge_shapes();
  void share_fairly(Instant now);

  std::shared_ptr<Snapshot> snapshot_ = std::make_shared<Snapshot>();
  History history_;
  IdMap<Known> jobs_;
  std::unordered_map<JobId, Offered> offers_;
  uint64_t idle_layout_ = 0;          ///< Of the ledger that the idle rooms were taken from.
  std::optional<ShapeId> judged_to_;  ///< The shapes up to this one have been judged under it.
  std::optional<Instant> shared_at_;  ///< When the fair-share points were last worked out.
};

}  // namespace troupe
