#include "protocol/records/outcome.hpp"

#include <algorithm>
#include <csignal>

namespace troupe {

int exit_code(const Outcome& outcome) {
  if (outcome.state == JobState::succeeded) return 0;
  if (outcome.signal) return 128 + *outcome.signal;
  if (outcome.exit_status.value_or(0) != 0) return *outcome.exit_status;
  // No process status tells of the failure, so follow the shell and timeout(1).
  switch (outcome.state) {
    case JobState::cancelled: return 128 + SIGTERM;
    case JobState::out_of_memory: return 128 + SIGKILL;
    case JobState::timed_out: return 124;
    case JobState::lost: return 125;
    case JobState::launch_failed: return 127;
    default: return 1;
  }
}

Usage& Usage::operator+=(const Usage& other) {
  cpu += other.cpu;
  peak_memory_bytes = std::max(peak_memory_bytes, other.peak_memory_bytes);
  return *this;
}

}  // namespace troupe
