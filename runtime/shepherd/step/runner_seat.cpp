#include "runtime/shepherd/step/runner_seat.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "runtime/shepherd/spool/runner_socket.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::array pausing_signals{SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};

/// Returns if that signal ends no process.
void die_of(int signal) {
  if (std::ranges::count(pausing_signals, signal) > 0) return;
  ::prctl(PR_SET_DUMPABLE, 0);
  sigset_t only;
  ::sigemptyset(&only);
  ::sigaddset(&only, signal);
  ::kill(::getpid(), signal);
  ::sigprocmask(SIG_UNBLOCK, &only, nullptr);
}

/// The kernel keeps one byte of a status, and 256 must not become a success.
int as_exit_status(int status) { return status >= 0 && status <= UINT8_MAX ? status : 1; }

}  // namespace

RunnerSeat RunnerSeat::take(const Site& site, const Assignment& assignment) {
  const auto& launch = *assignment.launch;
  assignment.confine();
  RunnerSeat seat{site, assignment, RunnerSocket{site.spool, launch.step}.listen(),
                  site.contact.open()};
  become_in_private(launch.owner, assignment.groups);
  ::prctl(PR_SET_NAME, "troupe-runner");
  return seat;
}

void run_in_seat(RunnerSeat seat, int last_words_pipe) {
  RunnerEnd end;
  try {
    const auto runner = seat.site.runner;
    end = runner(std::move(seat));
  } catch (const std::exception& error) {
    end = {.exit_status = 1, .cause = error.what()};
  }
  std::ignore = write_all(last_words_pipe, abridged(end.cause, max_detail_bytes));
  if (!end.signal) ::_exit(as_exit_status(end.exit_status));
  die_of(*end.signal);
  ::_exit(128 + std::clamp(*end.signal, 0, 127));
}

}  // namespace troupe::shepherd
