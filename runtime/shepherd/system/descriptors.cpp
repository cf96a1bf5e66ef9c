#include "runtime/shepherd/system/descriptors.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <memory>

namespace troupe::shepherd {

using namespace std::chrono;

Instant as_instant(const timespec& time) {
  // A file can claim any time at all.
  constexpr time_t farthest = time_t{1} << 40;
  return Instant{seconds{std::clamp(time.tv_sec, -farthest, farthest)} +
                 floor<Duration>(nanoseconds{time.tv_nsec})};
}

void poll_until(std::span<pollfd> watched, Deadline deadline) {
  timespec patience{};
  if (deadline != never) {
    const auto left = std::max(deadline - Clock::now(), Clock::duration::zero());
    patience = {.tv_sec = left / 1s, .tv_nsec = nanoseconds{left % 1s}.count()};
  }
  for (auto& entry : watched) entry.revents = 0;
  const auto* timeout = deadline == never ? nullptr : &patience;
  if (::ppoll(watched.data(), watched.size(), timeout, nullptr) < 0 && errno != EINTR) {
    throw_errno("cannot wait for events");
  }
}

Pipe Pipe::open() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot create a pipe");
  ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return {Fd{ends[0]}, Fd{ends[1]}};
}

bool read_available(int fd, std::string& bytes) {
  std::array<char, 2048> block;
  for (;;) {
    const auto count = ::read(fd, block.data(), block.size());
    if (count <= 0) return count < 0 && errno == EAGAIN;
    bytes.append(block.data(), count);
  }
}

void close_all_except(std::initializer_list<int> kept) {
  const int highest = std::max(std::max(kept), STDERR_FILENO);
  for (int first = STDERR_FILENO + 1; first < highest;) {
    int next_kept = highest;
    for (const int fd : kept) {
      if (fd >= first) next_kept = std::min(next_kept, fd);
    }
    if (first < next_kept && ::close_range(first, next_kept - 1, 0) != 0) {
      for (int fd = first; fd < next_kept; ++fd) ::close(fd);
    }
    first = next_kept + 1;
  }
  ::closefrom(highest + 1);
}

SignalQueue::SignalQueue(std::initializer_list<int> signals) {
  sigset_t set;
  ::sigemptyset(&set);
  for (const int signal : signals) ::sigaddset(&set, signal);
  fd_.reset(::signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!fd_) throw_errno("cannot watch for signals");
}

std::optional<int> SignalQueue::next() {
  signalfd_siginfo info;
  if (::read(fd_.get(), &info, sizeof info) != sizeof info) return std::nullopt;
  return static_cast<int>(info.ssi_signo);
}

std::string read_or_empty(const std::string& path) {
  std::string bytes;
  const Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (file) read_available(file.get(), bytes);
  return bytes;
}

std::vector<std::string> names_in(const std::string& folder) {
  const auto close = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> listing{::opendir(folder.c_str())};
  if (!listing) throw_errno("cannot list " + folder);
  std::vector<std::string> names;
  while (const auto* entry = ::readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

}  // namespace troupe::shepherd
