#include "runtime/posix/fd.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace troupe {

void throw_errno(const std::string& what) {
  throw std::system_error{errno, std::generic_category(), what};
}

void Fd::reset(int fd) {
  if (fd_ >= 0) ::close(fd_);
  fd_ = fd;
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

std::string read_all(int fd, const std::string& what, size_t limit) {
  std::string bytes;
  std::array<char, 4096> block;
  while (bytes.size() < limit) {
    const auto count = ::read(fd, block.data(), std::min(block.size(), limit - bytes.size()));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_errno("cannot read " + what);
    if (count > 0) bytes.append(block.data(), count);
  }
  return bytes;
}

std::string read_file(const std::string& path, size_t limit) {
  const Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) throw_errno("cannot open " + path);
  return read_all(file.get(), path, limit);
}

bool replace_file(const std::string& path, std::string_view bytes) {
  const auto draft = path + ".new";
  ::unlink(draft.c_str());
  const Fd file{::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
  if (!file || !write_all(file.get(), bytes) || ::fsync(file.get()) != 0 ||
      std::rename(draft.c_str(), path.c_str()) != 0) {
    return false;
  }
  const auto parent = path.substr(0, path.rfind('/') + 1) + '.';
  const Fd folder{::open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  return folder && ::fsync(folder.get()) == 0;
}

}  // namespace troupe
