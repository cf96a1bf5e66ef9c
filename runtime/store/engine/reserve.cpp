#include "runtime/store/engine/reserve.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "runtime/posix/fd.hpp"

namespace troupe::sqlite {
namespace {

/// Twice what the log holds between checkpoints, so that it can be emptied with room to spare.
constexpr off_t reserve_bytes = off_t{8} << 20;
/// Without this, the space just released would count as a recovery.
constexpr off_t margin_bytes = off_t{1} << 20;

bool has_room(const std::string& folder) {
  std::error_code unknown;  // Then the sizes are all ones, and the attempt will tell.
  const auto space = std::filesystem::space(folder, unknown);
  const auto usable = ::geteuid() == 0 ? space.free : space.available;
  return usable >= reserve_bytes + margin_bytes;
}

}  // namespace

bool Reserve::secure() {
  if (held_) return true;
  struct stat status {};
  held_ = ::stat(file().c_str(), &status) == 0 && status.st_size == reserve_bytes;
  if (held_ || !has_room(folder_)) return held_;
  const Fd reserve{::open(file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
  held_ = reserve && ::posix_fallocate(reserve.get(), 0, reserve_bytes) == 0;
  if (!held_) release();
  return held_;
}

void Reserve::release() {
  ::unlink(file().c_str());
  held_ = false;
}

}  // namespace troupe::sqlite
