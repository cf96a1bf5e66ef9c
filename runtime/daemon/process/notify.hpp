#pragma once

#include <string_view>

#include "runtime/daemon/process/service_manager.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe {

/// Tells whoever started the daemon how that went: lines of "warning: ...", then "ready" or the
/// error. They go to the descriptor named by --notify-fd, which is then closed. Without one, and
/// afterwards, warnings and errors go to stderr. systemd hears of "ready" too.
class StartupNotice {
 public:
  /// Finds the flag by itself, so that an error in the other flags can be told too.
  explicit StartupNotice(int argc, char** argv);

  void warn(std::string_view warning);
  void ready();
  void fail(std::string_view error);

 private:
  void tell(std::string_view text);

  Fd starter_;
  ServiceManager manager_;
};

}  // namespace troupe
