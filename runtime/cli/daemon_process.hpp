#pragma once

// `trouped` as a process: finding it, starting it and seeing it exit.

#include <sys/types.h>

#include <vector>

#include "protocol/records/time.hpp"
#include "runtime/posix/home.hpp"

namespace troupe::cli {

/// Long enough to recover a large store from a slow disk.
inline constexpr Duration start_patience = std::chrono::minutes{5};

/// For PATH: the folder of Slurm's and PBS's commands, then this program's.
std::string command_folders();

struct StartingDaemon {
  pid_t pid = 0;
  Fd notices;  ///< It writes "ready" or its error here.
};

/// Starts `trouped FLAGS` in its own session, holding none of the caller's descriptors.
StartingDaemon spawn_daemon(const Home& home, const std::vector<std::string>& flags);

/// Replaces this process with `trouped --help`.
[[noreturn]] void become_daemon_help();

/// Follows one process by pidfd, so that a later one with its id is not taken for it.
class ExitWatch {
 public:
  explicit ExitWatch(pid_t pid);
  [[nodiscard]] bool exits_within(Duration patience) const;

 private:
  Fd process_;
};

}  // namespace troupe::cli
