#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "runtime/posix/fd.hpp"

namespace troupe::client {

/// If the caller closed stdout, a new descriptor takes its number, and would get what we print.
inline Fd clear_of_standard_streams(Fd fd) {
  if (!fd || fd.get() > STDERR_FILENO) return fd;
  return Fd{::fcntl(fd.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
}

}  // namespace troupe::client
