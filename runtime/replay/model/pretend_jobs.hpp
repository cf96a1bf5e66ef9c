#pragma once

#include <functional>
#include <memory>
#include <set>
#include <unordered_map>

#include "protocol/records/cluster_config.hpp"
#include "protocol/records/id_map.hpp"
#include "protocol/records/standing.hpp"
#include "runtime/replay/model/schedule.hpp"
#include "runtime/replay/model/workload.hpp"

namespace troupe::replay {

struct Submission {
  JobId id = 0;
  JobRef ref;
  std::shared_ptr<const Request> request;
  Duration run_time{};
  /// For the first of an array's elements that were admitted together: how many they are.
  uint64_t admitted_together = 0;
};

struct Observer {
  std::function<void(const Submission&)> on_start = [](const Submission&) {};
  std::function<void(const Run&)> on_end = [](const Run&) {};
};

/// What the scheduler is to be told, in this order.
struct Mail {
  std::map<std::string, UserHistory, std::less<>> histories;
  std::vector<Standing> standings;
};

/// Stands in for every job actor and for accounting. A job starts the moment that it is offered
/// nodes. Once preempted it runs on for all of its grace time, and if requeued starts from scratch.
class PretendJobs {
 public:
  PretendJobs(const ClusterConfig& config, Observer observer);

  void submit(Submission submission, Instant now, Mail& mail);
  void on_offer(Offer offer, Instant now, Mail& mail);
  void on_preempt(const Preempt& preempt, Instant now, Mail& mail);
  void end_those_due(Instant now, Mail& mail);

  std::optional<Instant> next_end() const;
  size_t running() const { return attempts_.size(); }
  size_t pending() const { return jobs_.size() - running(); }
  /// The unfinished job with the lowest id, or null.
  const Submission* oldest() const;

 private:
  struct Unfinished {
    Submission submission;
    Instant submitted;
    Instant since;
    uint64_t version = 0;  ///< Its ticket too.
    uint32_t attempt = 0;  ///< 0 while it is pending.
  };

  struct Running {
    JobId job = 0;
    std::vector<Share> shares;
    Instant queued;
    Instant start;
    Instant end;
    std::optional<StopRequest> stop;
  };

  Standing change(Unfinished& job, JobState state, Instant now);
  void end(uint32_t number, Mail& mail);

  Duration half_life_;
  Duration default_grace_;
  Observer observer_;
  IdMap<Unfinished> jobs_;
  /// By number. Numbers run on across jobs, as that is all that a Preempt names.
  std::unordered_map<uint32_t, Running> attempts_;
  uint32_t last_attempt_ = 0;
  std::set<std::pair<Instant, uint32_t>> ends_;
  std::map<JobId, size_t> elements_;  ///< How many are unfinished, by array.
  std::map<std::string, UserHistory, std::less<>> histories_;
  Job record_;  ///< Filled in anew for each standing, which reuses its memory.
};

}  // namespace troupe::replay
