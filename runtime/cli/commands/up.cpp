#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/daemon_process.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/client/deadline.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

constexpr Duration failed_exit_patience = 10s;
constexpr std::string_view warning_prefix = "warning: ";

struct Started {
  std::string home;
  int32_t pid = 0;
  TROUPE_RECORD(Started, home, pid)
};

/// The next line that the daemon writes, or nothing once it has closed the pipe.
std::optional<std::string> next_notice(const StartingDaemon& daemon, const Home& home,
                                       client::Deadline deadline) {
  std::string line;
  for (char byte = 0;; line += byte) {
    if (!client::await_descriptor(daemon.notices.get(), POLLIN, deadline)) {
      throw std::runtime_error{"the daemon (process " + std::to_string(daemon.pid) +
                               ") is not ready after " + to_text(start_patience) +
                               " and is still starting; see " + home.log_file()};
    }
    if (::read(daemon.notices.get(), &byte, 1) != 1) {
      return line.empty() ? std::nullopt : std::optional{line};
    }
    if (byte == '\n') return line;
  }
}

/// Waits for a daemon that has failed, so that the next one finds the home unlocked.
std::string await_end(pid_t pid) {
  int status = 0;
  if (!ExitWatch{pid}.exits_within(failed_exit_patience) || ::waitpid(pid, &status, 0) != pid) {
    return "fell silent";
  }
  return WIFSIGNALED(status) ? "was killed by " + signal_text(WTERMSIG(status))
                             : "exited with status " + std::to_string(WEXITSTATUS(status));
}

/// Relays the daemon's warnings and errors, and tells whether it serves.
bool becomes_ready(const StartingDaemon& daemon, const Home& home) {
  const client::Deadline deadline{start_patience};
  bool explained = false;
  while (const auto line = next_notice(daemon, home, deadline)) {
    if (*line == "ready") return true;
    if (line->starts_with(warning_prefix)) {
      warn(line->substr(warning_prefix.size()));
    } else if (!line->empty()) {
      complain(*line);
      explained = true;
    }
  }
  const auto end = await_end(daemon.pid);
  if (!explained) say("the daemon " + end + " before it was ready; see " + home.log_file());
  return false;
}

}  // namespace

int commands::up(const Invocation& call) {
  auto flags = call.words;
  if (std::ranges::count(flags, "--help") + std::ranges::count(flags, "-h") > 0) {
    become_daemon_help();
  }
  const bool json = std::erase(flags, "--json") > 0;
  const auto home = home_to_serve();
  const auto daemon = spawn_daemon(home, flags);
  if (!becomes_ready(daemon, home)) return 1;
  if (json) {
    print_json(Started{home.path, daemon.pid});
  } else {
    print("Troupe is up in " + printable(home.path) + " (process " + std::to_string(daemon.pid) +
          ").\n");
  }
  return 0;
}

}  // namespace troupe::cli
