#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "protocol/records/command.hpp"
#include "protocol/records/outcome.hpp"
#include "runtime/shepherd/cgroups/cgroup_pool.hpp"
#include "runtime/shepherd/step/memory_gauge.hpp"

namespace troupe::shepherd {

/// What a step's processes have used.
struct Consumption {
  Usage usage;
  bool ran_out_of_memory = false;
  bool cgroup_is_reusable = false;
};

/// A step's processes, as its shepherd sees them. The shepherd is their subreaper, so while any of
/// them exists, it has a child.
class ProcessTree {
 public:
  explicit ProcessTree(std::optional<CgroupLease> lease) : lease_{std::move(lease)} {}

  /// Forks the first process, which leads a process group of its own. Once that has ended, another
  /// may take its place.
  void start(const std::function<void()>& body);
  pid_t leader() const { return leader_; }
  std::optional<int> leader_wait_status() const { return leader_wait_status_; }

  /// Collects those that have ended. False once none is left.
  bool reap();
  /// Unless they are spared, the rest of the leader's group is killed as the leader is reaped.
  void spare_followers(bool spared) { spares_followers_ = spared; }
  void send(std::initializer_list<int> signals, SignalTarget target) const;
  /// Those that are left, for a caller that is killing them.
  std::vector<Process> remaining();

  Deadline next_memory_sample() const { return lease_ ? memory_.next_sample() : never; }
  /// Does nothing before that time.
  void sample_memory();
  /// Counts only the processes that have been reaped.
  Consumption consumption() const;

 private:
  std::optional<CgroupLease> lease_;
  pid_t leader_ = 0;
  std::optional<int> leader_wait_status_;
  bool spares_followers_ = false;
  unsigned searches_ = 0;
  Usage reaped_;  ///< Its peak is that of the largest process.
  uint64_t file_traffic_bytes_ = 0;
  MemoryGauge memory_;
};

}  // namespace troupe::shepherd
