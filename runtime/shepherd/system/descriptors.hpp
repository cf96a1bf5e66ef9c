#pragma once

#include <poll.h>

#include <chrono>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/posix/fd.hpp"
#include "runtime/posix/wall_clock.hpp"

namespace troupe::shepherd {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
inline constexpr Deadline never = Deadline::max();

Instant as_instant(const timespec& time);

/// Returns once a descriptor has an event, or at the deadline. Negative descriptors are skipped.
void poll_until(std::span<pollfd> watched, Deadline deadline);

/// Reading never blocks; writing may.
struct Pipe {
  Fd read;
  Fd write;

  static Pipe open();
};

/// Appends what a non-blocking descriptor holds to `bytes`. False once it has ended.
bool read_available(int fd, std::string& bytes);

/// Closes every descriptor but the three standard ones and `kept`.
void close_all_except(std::initializer_list<int> kept);

/// Delivers signals, which the process must have blocked, through a descriptor.
class SignalQueue {
 public:
  explicit SignalQueue(std::initializer_list<int> signals);

  int fd() const { return fd_.get(); }
  std::optional<int> next();

 private:
  Fd fd_;
};

/// For the kernel's small files, whose absence is ordinary: empty if it cannot be read.
std::string read_or_empty(const std::string& path);

/// Without "." and "..". Throws, naming the folder.
std::vector<std::string> names_in(const std::string& folder);

}  // namespace troupe::shepherd
