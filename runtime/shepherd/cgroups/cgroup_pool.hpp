#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/shepherd/cgroups/cgroup.hpp"

namespace troupe::shepherd {

/// A cgroup that one step has to itself.
struct CgroupLease {
  Cgroup cgroup;
  uint64_t memory_limit = 0;  ///< Zero if there is none.
};

/// A launcher's cgroups. Making and removing one costs a good part of a short job's time, so one
/// that its step has hardly touched goes to the next step with the same limit.
///
/// They lie in one folder, on which the launcher and its shepherds share a lock. Whoever finds
/// such a folder unlocked may remove it, which also clears up after crashes.
class CgroupPool {
 public:
  /// Beneath the daemon's own cgroup. Without one, or with TROUPE_CGROUPS=off, it lends nothing.
  CgroupPool();
  ~CgroupPool();
  CgroupPool(const CgroupPool&) = delete;
  CgroupPool& operator=(const CgroupPool&) = delete;

  /// What jobs have to do without.
  const std::vector<std::string>& warnings() const { return warnings_; }

  std::optional<CgroupLease> lend(uint64_t memory_limit);
  void take_back(CgroupLease lease, bool is_reusable);
  bool has_spares() const { return !spares_.empty(); }
  void remove_spares();

  /// For a forked shepherd to keep open.
  int lock_descriptor() const { return lock_.get(); }
  void unlock() { lock_.reset(); }
  /// Removes the empty cgroups of all pools, beneath the daemon's own, that nobody has locked.
  void remove_abandoned() const;

 private:
  void create_folder(const Cgroup& own);

  std::optional<Cgroup> own_;
  Cgroup folder_;
  Fd lock_;
  bool limits_memory_ = false;
  uint64_t created_ = 0;
  std::vector<CgroupLease> spares_;
  std::vector<std::string> warnings_;
};

}  // namespace troupe::shepherd
