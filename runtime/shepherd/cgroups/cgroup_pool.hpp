#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "runtime/shepherd/cgroups/cgroup_folder.hpp"
#include "runtime/shepherd/cpus/cpu_set.hpp"

namespace troupe::shepherd {

/// A cgroup that one step has to itself.
struct CgroupLease {
  Cgroup cgroup;
  uint64_t memory_limit = 0;     ///< Zero if there is none.
  CpuSet cpus;                   ///< What the kernel holds its members to; empty if nothing.
  std::optional<Cgroup> cpuset;  ///< Version 1 needs a second cgroup for that.
  TROUPE_RECORD(CgroupLease, cgroup, memory_limit, cpus, cpuset)

  /// For a process that has joined `cgroup`. False if no cgroup holds it to any CPUs.
  bool join_cpuset() const;
  void remove() const;
};

/// A launcher's cgroups. Making and removing one costs a good part of a short job's time, so one
/// that its step has hardly touched goes to the next step with the same limit.
class CgroupPool {
 public:
  /// Beneath the daemon's own cgroup. Without one, or with TROUPE_CGROUPS=off, it lends nothing.
  /// `bindable` are the CPUs that steps may be bound to.
  explicit CgroupPool(const CpuSet& bindable);
  ~CgroupPool() { remove_spares(); }
  CgroupPool(const CgroupPool&) = delete;
  CgroupPool& operator=(const CgroupPool&) = delete;

  /// What jobs have to do without.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// The lease holds to `cpus` only where cpusets are usable.
  std::optional<CgroupLease> lend(uint64_t memory_limit, const CpuSet& cpus);
  void take_back(CgroupLease lease, bool is_reusable);
  bool has_spares() const { return !spares_.empty(); }
  void remove_spares();

  /// For a forked shepherd to keep open. Either may be -1.
  std::array<int, 2> lock_descriptors() const;
  void unlock();
  /// Removes the empty cgroups of all pools, beneath the daemon's own, that nobody has locked.
  void remove_abandoned() const;

 private:
  bool prepare_cpusets(const CpuSet& bindable);
  std::optional<CgroupLease> take_spare(uint64_t memory_limit, const CpuSet& cpus);
  void set_cpus(CgroupLease& lease, const CpuSet& cpus) const;

  std::optional<CgroupFolder> folder_;
  std::optional<CgroupFolder> cpuset_folder_;  ///< Only in version 1.
  bool limits_memory_ = false;
  bool has_cpusets_ = false;
  uint64_t created_ = 0;
  std::vector<CgroupLease> spares_;
  std::vector<std::string> warnings_;
};

}  // namespace troupe::shepherd
