#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "runtime/posix/fd.hpp"

namespace troupe {

/// A run of `troupe-shepherd` that has been started, and that the caller must reap.
struct SpawnedHelper {
  pid_t pid = 0;
  Fd pidfd;
  Fd channel;  ///< A socket, whose other end it has at `channel_descriptor`.
};

/// Those that are -1 lead to /dev/null, as its standard output does.
struct HelperStreams {
  int input = -1;
  int errors = -1;
};

/// It gets a session of its own, default signals and none of the daemon's descriptors. Throws with
/// the cause.
SpawnedHelper spawn_helper(const std::vector<std::string>& words, char* const* environment,
                           HelperStreams streams);

}  // namespace troupe
