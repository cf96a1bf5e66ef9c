#pragma once

#include <csignal>

#include "protocol/records/time.hpp"

namespace troupe {

/// Made before any thread, so that all inherit the mask and only these calls see SIGINT and
/// SIGTERM.
class StopSignals {
 public:
  StopSignals();

  /// A pause of a daemon that is still starting. Throws if it is told to stop.
  void sleep(Duration pause) const;
  void wait() const;

 private:
  sigset_t signals_{};
};

}  // namespace troupe
