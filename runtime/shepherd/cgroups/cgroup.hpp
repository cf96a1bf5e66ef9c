#pragma once

#include <string>
#include <vector>

#include "protocol/records/record.hpp"
#include "runtime/shepherd/system/processes.hpp"

namespace troupe::shepherd {

TROUPE_ENUM(CgroupVersion, v1, v2)

/// The two large parts of a cgroup's present charge.
struct MemoryUse {
  uint64_t held_bytes = 0;   ///< Anonymous and shared memory, with files in tmpfs.
  uint64_t cache_bytes = 0;  ///< Of other files, which the kernel could take back.
};

/// One control group: of one controller's hierarchy in version 1, of the only one in version 2.
/// What the kernel does not count reads as zero.
struct Cgroup {
  CgroupVersion version = CgroupVersion::v2;
  std::string path;
  TROUPE_RECORD(Cgroup, version, path)

  Cgroup child(std::string_view name) const;

  // These throw, naming the path.
  void create() const;
  /// Moves the calling process, which must have one thread, into it.
  void join() const;
  /// Memory and swap together.
  void limit_memory(uint64_t bytes) const;

  /// False, with errno set, if the kernel refuses.
  bool set(std::string_view file, std::string_view value) const;
  std::string get(std::string_view file) const;

  std::vector<Process> members() const;
  /// Kills all members in one stroke, where the kernel can.
  void kill() const;
  /// Removes it and those beneath it, as far as they are empty.
  void remove() const;

  /// Version 2 keeps no peak before Linux 5.19; then, what it is charged for now.
  uint64_t peak_bytes() const;
  /// All that it is charged for now.
  uint64_t charged_bytes() const;
  MemoryUse memory_use() const;
  uint64_t oom_kills() const;
};

}  // namespace troupe::shepherd
