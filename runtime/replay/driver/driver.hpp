#pragma once

#include "protocol/records/refusal.hpp"
#include "protocol/records/wait.hpp"
#include "runtime/replay/model/pretend_jobs.hpp"

namespace troupe::replay {

/// The production scheduler and evaluation actors on a virtual clock, with stand-ins for the jobs
/// and the store. Whenever a call returns, the actors have nothing left to do at that instant.
class Driver {
 public:
  /// The cluster has `nodes` and those that `config` declares, all of them on and open for work.
  Driver(const ClusterConfig& config, const std::vector<NodeRecord>& nodes, Instant start,
         Observer observer);
  ~Driver();

  /// When the next job ends or an actor's timer fires.
  std::optional<Instant> next_event() const;
  /// Moves the clock to `at`, which is not after `next_event`. The scheduler hears of all that
  /// then ends and is submitted before it plans. Throws if an actor has failed.
  void advance(Instant at, std::vector<Submission> submissions = {});

  /// What the scheduler would say to `units` more such jobs.
  std::optional<Refusal> refusal_of(const Request& request, uint64_t units);
  std::optional<Wait> wait_of(JobId job);

  Instant now() const;
  const PretendJobs& jobs() const;
  int64_t millicpus() const;
  uint64_t passes() const;

 private:
  class Rig;
  std::unique_ptr<Rig> rig_;
};

}  // namespace troupe::replay
