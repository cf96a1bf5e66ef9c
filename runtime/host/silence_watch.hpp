#pragma once

#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe {

/// Measures for how long a process has said nothing, in ticks, at each of which it is to be asked.
/// A tick counts for no more than was meant, so a pause of the caller is not held against it.
class SilenceWatch {
 public:
  explicit SilenceWatch(pid_t pid) : pid_{pid} {}

  void hear() { has_spoken_ = true; }
  shepherd::Deadline next_tick(Duration patience) const { return ticked_at_ + patience / ticks; }
  /// False once the silence has lasted for `patience`.
  bool tick(Duration patience);

 private:
  static constexpr int ticks = 4;
  /// A new launcher may wait this long for its predecessor's lock.
  static constexpr std::chrono::seconds start_allowance{10};

  pid_t pid_;
  shepherd::Deadline ticked_at_ = shepherd::Clock::now();
  Duration silence_ = -start_allowance;
  bool has_spoken_ = false;
};

}  // namespace troupe
