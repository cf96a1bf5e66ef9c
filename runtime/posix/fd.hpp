#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace troupe {

/// Throws std::system_error for the current errno; its text reads "WHAT: CAUSE".
[[noreturn]] void throw_errno(const std::string& what);

/// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_{fd} {}
  Fd(Fd&& other) noexcept : fd_{other.release()} {}
  Fd& operator=(Fd&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~Fd() { reset(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }
  void reset(int fd = -1);

 private:
  int fd_ = -1;
};

/// Writes all of `bytes` to a blocking descriptor. False, with errno set, if it could not.
[[nodiscard]] bool write_all(int fd, std::string_view bytes);

/// Reads a blocking descriptor to its end, or to `limit` bytes. Throws, naming `what`.
std::string read_all(int fd, const std::string& what, size_t limit = std::string::npos);

/// A file's content, up to `limit` bytes. Throws, naming the path.
std::string read_file(const std::string& path, size_t limit = std::string::npos);

/// Puts a private file with these bytes at `path`, atomically and durably. False, with errno set,
/// if it could not.
[[nodiscard]] bool replace_file(const std::string& path, std::string_view bytes);

}  // namespace troupe
