#include "runtime/shepherd/step/memory_gauge.hpp"

#include <algorithm>

namespace troupe::shepherd {

void MemoryGauge::sample(const Cgroup& cgroup) {
  using namespace std::chrono_literals;
  const auto use = cgroup.memory_use();
  most_ = {std::max(most_.held_bytes, use.held_bytes),
           std::max(most_.cache_bytes, use.cache_bytes)};
  const auto now = Clock::now();
  next_sample_ = now + std::clamp<Clock::duration>((now - began_) / 10, 10ms, 5s);
}

uint64_t MemoryGauge::peak(const Cgroup& cgroup, uint64_t kernel_peak,
                           uint64_t file_traffic) const {
  const auto held = cgroup.memory_use().held_bytes;
  const auto left_over = std::max(cgroup.charged_bytes(), held) - held;
  // The most cache that the kernel's peak can have held, and a quarter for its bookkeeping.
  const auto cache = std::max({file_traffic, most_.cache_bytes, left_over}) / 4 * 5;
  return std::max({most_.held_bytes, held, kernel_peak - std::min(kernel_peak, cache)});
}

}  // namespace troupe::shepherd
