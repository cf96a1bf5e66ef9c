#pragma once

#include "runtime/shepherd/cgroups/cgroup.hpp"

namespace troupe::shepherd {

/// The cgroup that holds a launcher's others in one hierarchy. The launcher and its shepherds share
/// a lock on it. Whoever finds such a folder unlocked may remove it, which also clears up after
/// crashes.
class CgroupFolder {
 public:
  /// Throws.
  explicit CgroupFolder(Cgroup parent);
  /// Removes it, unless a shepherd still has the lock.
  ~CgroupFolder();
  CgroupFolder(const CgroupFolder&) = delete;
  CgroupFolder& operator=(const CgroupFolder&) = delete;

  const Cgroup& cgroup() const { return folder_; }
  const Cgroup& parent() const { return parent_; }

  int lock_descriptor() const { return lock_.get(); }
  void unlock() { lock_.reset(); }
  /// Removes the empty cgroups of all folders beneath the parent that nobody has locked.
  void remove_abandoned() const;

 private:
  Cgroup parent_;
  Cgroup folder_;
  Fd lock_;
};

}  // namespace troupe::shepherd
