#pragma once

#include <array>
#include <csignal>

namespace troupe::cli {

/// While it exists, SIGINT, SIGTERM and SIGHUP are noted instead of ending the process, and a
/// closed pipe is an error instead of a signal. A second SIGINT or SIGTERM ends it at once.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  /// The first signal that came, or 0.
  int signal() const;

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  std::array<struct sigaction, signals.size()> previous_{};
};

}  // namespace troupe::cli
