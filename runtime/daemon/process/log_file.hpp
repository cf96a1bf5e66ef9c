#pragma once

#include <string>

#include "runtime/posix/fd.hpp"

namespace troupe {

/// A private log that moves to PATH.1, and that to PATH.2, when it reaches its size. spdlog's own
/// rotating sink would leak its descriptor to children, and sleeps and throws on a full disk.
class LogFile {
 public:
  LogFile(std::string path, size_t max_bytes) : path_{std::move(path)}, max_bytes_{max_bytes} {}

  /// Unbuffered, so that a crash loses nothing. What cannot be written is dropped.
  void append(std::string_view line);

 private:
  void open();
  void rotate();

  std::string path_;
  size_t max_bytes_;
  Fd file_;
  size_t bytes_ = 0;
};

}  // namespace troupe
