#pragma once

#include "runtime/shepherd/cgroups/cgroup.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {

/// Finds the most memory that a cgroup's processes held at one time. The kernel's own peak counts
/// page cache as well, which a job that merely copies a large file did not need.
class MemoryGauge {
 public:
  /// Samples grow rarer with the step's age, and a very short step has none.
  Deadline next_sample() const { return next_sample_; }
  void sample(const Cgroup& cgroup);
  uint64_t most_sampled() const { return most_.held_bytes; }

  /// Once the processes are gone. `file_traffic` is what they have read from and written to disks.
  uint64_t peak(const Cgroup& cgroup, uint64_t kernel_peak, uint64_t file_traffic) const;

 private:
  static constexpr std::chrono::milliseconds first_delay{20};

  Deadline began_ = Clock::now();
  Deadline next_sample_ = began_ + first_delay;
  MemoryUse most_;  ///< Of each part by itself.
};

}  // namespace troupe::shepherd
