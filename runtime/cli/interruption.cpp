#include "runtime/cli/interruption.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>

namespace troupe::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// timeout(1) and some shells deliver one signal twice; that is not a person insisting.
constexpr std::chrono::milliseconds echo_window{100};

std::atomic<int> first_signal;
std::atomic<Clock::time_point> first_signal_at;
static_assert(decltype(first_signal_at)::is_always_lock_free);

void note_signal(int signal) {
  if (first_signal == 0) {
    first_signal_at = Clock::now();
    first_signal = signal;
  } else if (signal != SIGHUP && Clock::now() - first_signal_at.load() > echo_window) {
    ::_exit(128 + signal);
  }
}

}  // namespace

Interruption::Interruption() {
  first_signal = 0;
  for (size_t i = 0; i < signals.size(); ++i) {
    // Without SA_RESTART, so that a signal also ends a write to a full pipe.
    struct sigaction action {};
    action.sa_handler = signals[i] == SIGPIPE ? SIG_IGN : note_signal;
    ::sigfillset(&action.sa_mask);
    ::sigaction(signals[i], &action, &previous_[i]);
    const bool under_nohup = signals[i] == SIGHUP && previous_[i].sa_handler == SIG_IGN;
    if (under_nohup) ::sigaction(SIGHUP, &previous_[i], nullptr);
  }
}

Interruption::~Interruption() {
  for (size_t i = 0; i < signals.size(); ++i) ::sigaction(signals[i], &previous_[i], nullptr);
}

int Interruption::signal() const { return first_signal; }

}  // namespace troupe::cli
