#pragma once

#include <functional>
#include <memory>
#include <string>

#include "protocol/records/launcher_wire.hpp"

namespace troupe {

struct LauncherSettings {
  std::string program;  ///< The path of `troupe-shepherd`.
  std::string home;     ///< What jobs see as TROUPE_HOME.
  std::string spool;    ///< A folder; it and its parent are created if they are missing.
  std::string node_name;
  uint64_t open_files = 1024;  ///< The soft limit that jobs start with.
  int64_t cpus = 0;  ///< What the node offers. Steps are bound to CPUs if it has that many.
};

/// The daemon's end of a launcher process. Both callbacks come from a thread of this object's own,
/// and must not destroy it.
class LauncherProcess {
 public:
  /// Throws, with the cause, if the program cannot be started. `on_exit` comes at most once and
  /// last, with a sentence such as "the launcher was killed by SIGKILL".
  LauncherProcess(const LauncherSettings& settings, std::function<void(launcher::Notice)> on_notice,
                  std::function<void(std::string cause)> on_exit);
  /// Ends and reaps the launcher; its shepherds go on. No callback follows.
  ~LauncherProcess();
  LauncherProcess(const LauncherProcess&) = delete;
  LauncherProcess& operator=(const LauncherProcess&) = delete;

  /// Never blocks. A launcher that lets its backlog grow past a limit is killed, so a command is
  /// either handled or followed by `on_exit`.
  void send(const launcher::Command& command);
  /// A launcher that does not answer for this long is killed. At first it is 15 s.
  void set_patience(Duration patience);
  int pid() const;

 private:
  class Link;
  std::unique_ptr<Link> link_;
};

}  // namespace troupe
