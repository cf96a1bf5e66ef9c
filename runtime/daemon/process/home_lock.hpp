#pragma once

#include "runtime/posix/home.hpp"

namespace troupe {

/// A daemon's sole claim on its home, and the pid file that tells of it.
class HomeLock {
 public:
  /// Creates the home if it is missing. Throws if another daemon holds it or, for root, if another
  /// user could replace it.
  explicit HomeLock(const Home& home);
  /// Empties the pid file.
  ~HomeLock();

 private:
  Fd lock_;
  Fd pid_file_;
};

}  // namespace troupe
