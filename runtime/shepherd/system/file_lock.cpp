#include "runtime/shepherd/system/file_lock.hpp"

#include <fcntl.h>

#include <cerrno>
#include <optional>

#include "runtime/shepherd/system/processes.hpp"

namespace troupe::shepherd {
namespace {

constexpr off_t personal_byte = 0;
constexpr off_t inheritable_byte = 1;

struct flock lock_on(off_t byte) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

bool try_to_set(const Fd& file, int command, off_t byte) {
  auto lock = lock_on(byte);
  if (::fcntl(file.get(), command, &lock) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) throw_errno("cannot lock a file of the spool");
  return false;
}

std::optional<pid_t> holder_pid(const Fd& file) {
  auto lock = lock_on(personal_byte);
  if (::fcntl(file.get(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return std::nullopt;
  return lock.l_pid;
}

}  // namespace

bool try_lock(const Fd& file) { return try_to_set(file, F_SETLK, personal_byte); }

bool is_locked(const Fd& file) { return holder_pid(file).has_value(); }

Fd lock_holder(const Fd& file) {
  const auto pid = holder_pid(file).value_or(0);
  if (pid <= 0) return {};
  auto pidfd = open_pidfd(pid);
  // It may have ended, and left its pid to another, before the descriptor was open.
  return holder_pid(file) == pid ? std::move(pidfd) : Fd{};
}

bool try_inheritable_lock(const Fd& file) {
  return try_to_set(file, F_OFD_SETLK, inheritable_byte);
}

}  // namespace troupe::shepherd
