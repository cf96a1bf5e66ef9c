#pragma once

#include <algorithm>
#include <vector>

#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {

/// One round of an event loop: its parts say what they wait for, and then ask what has come.
class Events {
 public:
  void watch(int fd, short events) {
    if (fd >= 0) watched_.push_back({fd, events});
  }
  void wake_at(Deadline deadline) { deadline_ = std::min(deadline_, deadline); }

  void wait() {
    poll_until(watched_, deadline_);
    std::erase_if(watched_, [](const pollfd& entry) { return entry.revents == 0; });
    std::ranges::sort(watched_, {}, &pollfd::fd);
  }

  bool is_ready(int fd) const { return std::ranges::binary_search(watched_, fd, {}, &pollfd::fd); }

 private:
  std::vector<pollfd> watched_;
  Deadline deadline_ = never;
};

}  // namespace troupe::shepherd
