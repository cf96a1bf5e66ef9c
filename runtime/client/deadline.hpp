#pragma once

#include "protocol/records/time.hpp"

namespace troupe::client {

/// A moment on the steady clock.
class Deadline {
 public:
  explicit Deadline(Duration from_now) : at_{Clock::now() + from_now} {}

  Duration remaining() const;
  bool has_passed() const { return remaining() == Duration::zero(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point at_;
};

/// Whether `fd` got one of poll's `events`, or an error, in time. Signals do not end the wait.
[[nodiscard]] bool await_descriptor(int fd, short events, Deadline deadline);

}  // namespace troupe::client
