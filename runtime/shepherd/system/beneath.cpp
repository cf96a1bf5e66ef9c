#include "runtime/shepherd/system/beneath.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>

#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

[[noreturn]] void throw_unwritable(const std::string& path) {
  if (errno != EXDEV) throw_errno("cannot write " + path);
  throw std::runtime_error{"cannot write " + path + ": it leads out of the job's folder"};
}

void create_parents_beneath(const Fd& folder, const std::string& path) {
  auto names = split(path, '/');
  if (!names.empty()) names.pop_back();
  std::string reached = ".";
  for (const auto name : names) {
    const auto parent = open_beneath(folder, reached, O_PATH | O_DIRECTORY);
    if (!parent) throw_unwritable(path);
    if (::mkdirat(parent.get(), std::string{name}.c_str(), 0755) != 0 && errno != EEXIST) {
      throw_unwritable(path);
    }
    (reached += '/') += name;
  }
}

}  // namespace

Fd open_beneath(const Fd& folder, const std::string& path, int flags, mode_t mode) {
  if (path.find('\0') != std::string::npos) {
    errno = EINVAL;
    return {};
  }
  const open_how how{.flags = static_cast<uint64_t>(flags | O_CLOEXEC),
                     .mode = mode,
                     .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
  // The kernel gives up on a `..` whenever anything on the machine is renamed meanwhile.
  for (int tries = 0;; ++tries) {
    const auto fd = ::syscall(SYS_openat2, folder.get(), path.c_str(), &how, sizeof how);
    if (fd >= 0 || errno != EAGAIN || tries == 64) return Fd{static_cast<int>(fd)};
  }
}

Fd create_beneath(const Fd& folder, const std::string& path, mode_t mode) {
  constexpr int flags = O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY;
  auto file = open_beneath(folder, path, flags, mode);
  if (!file && errno == ENOENT) {
    create_parents_beneath(folder, path);
    file = open_beneath(folder, path, flags, mode);
  }
  struct stat info {};
  if (!file || ::fstat(file.get(), &info) != 0) throw_unwritable(path);
  if (!S_ISREG(info.st_mode) || info.st_nlink > 1) {
    throw std::runtime_error{"cannot write " + path + ": it is a hard link, or no plain file"};
  }
  return file;
}

std::string path_through(const Fd& open) { return "/proc/self/fd/" + std::to_string(open.get()); }

}  // namespace troupe::shepherd
