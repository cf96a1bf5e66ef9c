#include "runtime/shepherd/spool/stream_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {
namespace {

/// The store needs 9 MiB to accept jobs.
constexpr uint64_t most_spared_bytes = uint64_t{16} << 20;

/// All zeros for a file that has gone.
struct stat facts_of(const std::string& path) {
  struct stat info {};
  ::stat(path.c_str(), &info);
  return info;
}

Instant changed_at(const std::string& path) { return as_instant(facts_of(path).st_mtim); }

}  // namespace

DiskRoom DiskRoom::at(const std::string& path) {
  struct statvfs disk {};
  // Some file systems state no size. A write will then tell.
  if (::statvfs(path.c_str(), &disk) != 0 || disk.f_blocks == 0) return {};
  const uint64_t block = disk.f_frsize;
  return {.free_bytes = (::geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * block,
          .spared_bytes = std::min(most_spared_bytes, disk.f_blocks * block / 3)};
}

std::string StreamFiles::segment(uint64_t start) const {
  return start == 0 ? path_ : folder() + '/' + std::to_string(start);
}

std::vector<uint64_t> StreamFiles::starts() const {
  std::vector<uint64_t> starts;
  try {
    if (::access(folder().c_str(), F_OK) == 0) {
      for (const auto& name : names_in(folder())) {
        if (const auto start = parse_number<uint64_t>(name)) starts.push_back(*start);
      }
    }
  } catch (const std::system_error&) {
    // It has just been removed.
  }
  if (::access(path_.c_str(), F_OK) == 0) starts.push_back(0);
  std::ranges::sort(starts);
  return starts;
}

uint64_t StreamFiles::disk_bytes() const {
  uint64_t sum = 0;
  for (const auto start : starts()) {
    const auto info = facts_of(segment(start));
    sum += std::max<uint64_t>(info.st_size, info.st_blocks * S_BLKSIZE);
  }
  return sum;
}

Instant StreamFiles::last_use() const { return std::max(changed_at(path_), changed_at(folder())); }

void StreamFiles::note_use() const {
  if (::utimensat(AT_FDCWD, folder().c_str(), nullptr, 0) == 0) return;
  ::utimensat(AT_FDCWD, path_.c_str(), nullptr, 0);
}

void StreamFiles::release(uint64_t offset, size_t keep) const {
  const auto all = starts();
  for (size_t i = 0; i + keep < all.size(); ++i) {
    const auto full_end = all[i] + segment_bytes;
    if (offset < (i + 1 < all.size() ? std::min(full_end, all[i + 1]) : full_end)) return;
    ::unlink(segment(all[i]).c_str());
  }
}

void StreamFiles::remove() const {
  ::unlink(path_.c_str());
  if (::access(folder().c_str(), F_OK) != 0) return;
  for (const auto start : starts()) ::unlink(segment(start).c_str());
  ::rmdir(folder().c_str());
}

}  // namespace troupe::shepherd
