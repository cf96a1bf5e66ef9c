#include "runtime/daemon/process/stop_signals.hpp"

#include <stdexcept>

namespace troupe {

StopSignals::StopSignals() {
  ::sigemptyset(&signals_);
  ::sigaddset(&signals_, SIGINT);
  ::sigaddset(&signals_, SIGTERM);
  ::sigprocmask(SIG_BLOCK, &signals_, nullptr);
  for (const int ignored : {SIGPIPE, SIGHUP, SIGXFSZ}) std::signal(ignored, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
}

void StopSignals::sleep(Duration pause) const {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(pause);
  const timespec timeout{seconds.count(), std::chrono::nanoseconds{pause - seconds}.count()};
  if (::sigtimedwait(&signals_, nullptr, &timeout) > 0) {
    throw std::runtime_error{"stopped while starting"};
  }
}

void StopSignals::wait() const {
  while (::sigwaitinfo(&signals_, nullptr) < 0) continue;
}

}  // namespace troupe
