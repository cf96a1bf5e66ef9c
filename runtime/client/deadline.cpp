#include "runtime/client/deadline.hpp"

#include <poll.h>

#include <algorithm>
#include <cerrno>

#include "runtime/posix/fd.hpp"

namespace troupe::client {

Duration Deadline::remaining() const {
  return std::max(std::chrono::ceil<Duration>(at_ - Clock::now()), Duration::zero());
}

bool await_descriptor(int fd, short events, Deadline deadline) {
  for (;;) {
    const auto micros = deadline.remaining().count();
    const timespec timeout{micros / 1'000'000, micros % 1'000'000 * 1000};
    pollfd watched{.fd = fd, .events = events};
    const int ready = ::ppoll(&watched, 1, &timeout, nullptr);
    if (ready >= 0) return ready > 0;
    if (errno != EINTR) throw_errno("cannot wait for the daemon");
  }
}

}  // namespace troupe::client
