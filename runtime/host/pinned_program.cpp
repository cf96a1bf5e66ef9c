#include "runtime/host/pinned_program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <mutex>

#include "runtime/posix/fd.hpp"

namespace troupe {

std::string pinned_program(const std::string& path) {
  static std::mutex mutex;
  static std::map<std::string, Fd> pins;
  const std::scoped_lock lock{mutex};
  auto& pin = pins[path];
  if (!pin) pin.reset(::open(path.c_str(), O_PATH | O_CLOEXEC));
  // By this process's number, because a child closes its own descriptors before it executes.
  std::error_code no_proc;
  const auto self = std::filesystem::read_symlink("/proc/self", no_proc);
  const auto pinned = "/proc" / self / "fd" / std::to_string(pin.get());
  return ::access(pinned.c_str(), X_OK) == 0 ? pinned.string() : path;
}

}  // namespace troupe
