#include "runtime/host/silence_watch.hpp"

#include <utility>

#include "runtime/shepherd/system/processes.hpp"

namespace troupe {

bool SilenceWatch::tick(Duration patience) {
  ticked_at_ = shepherd::Clock::now();
  if (std::exchange(has_spoken_, false)) {
    silence_ = Duration::zero();
    return true;
  }
  // One that wants a CPU is more likely starved than hung, and gets ten times as long.
  const auto process = shepherd::find_process(pid_);
  silence_ += patience / ticks / (process && process->is_runnable ? 10 : 1);
  return silence_ < patience / ticks * ticks;
}

}  // namespace troupe
