#pragma once

#include <sys/types.h>

#include "runtime/host/launcher_process.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe {

/// A launcher that has been started, and that the caller must reap.
struct SpawnedLauncher {
  pid_t pid = 0;
  Fd pidfd;
  Fd channel;
  Fd last_words;  ///< Its standard error; reading never blocks.
};

/// The launcher gets a session of its own, default signals and none of the daemon's descriptors.
/// Throws with the cause.
SpawnedLauncher spawn_launcher(const LauncherSettings& settings);

}  // namespace troupe
