#pragma once

#include <string>
#include <string_view>

namespace troupe {

/// systemd, if it has started this daemon as a service of Type=notify.
class ServiceManager {
 public:
  /// Takes NOTIFY_SOCKET out of the environment, so that no child inherits it. Call it before there
  /// are threads.
  ServiceManager();

  /// Sends a line such as "READY=1". It does nothing without a manager.
  void tell(std::string_view state) const;

 private:
  std::string socket_;
};

}  // namespace troupe
