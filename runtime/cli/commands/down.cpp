#include "protocol/records/text.hpp"
#include "runtime/cli/clearance.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/daemon_process.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

constexpr Duration exit_patience = 60s;

struct Stopped {
  std::string home;
  std::optional<int32_t> pid;  ///< Empty if there was no daemon.
  TROUPE_RECORD(Stopped, home, pid)
};

/// Waits for one that is still starting.
std::optional<api::DaemonInfo> find_daemon(const Home& home) {
  for (const client::Deadline deadline{start_patience};;) {
    try {
      return client::Client{home, {.retries = 1s}}.call(api::Ping{});
    } catch (const client::NoDaemon&) {
      return std::nullopt;
    } catch (const client::Refused& refusal) {
      if (refusal.kind != RefusalKind::unavailable || deadline.has_passed()) throw;
    }
  }
}

void stop(client::Client& client, pid_t pid) {
  const ExitWatch daemon{pid};
  try {
    client.call(api::Shutdown{});
  } catch (const client::Unanswered&) {
    // It may exit before it answers.
  }
  if (daemon.exits_within(exit_patience)) return;
  throw std::runtime_error{"the daemon has not exited after " + to_text(exit_patience) + "; see " +
                           client.home().log_file() + ", or `kill -9 " + std::to_string(pid) +
                           "`, which loses nothing"};
}

}  // namespace

int commands::down(const Invocation& call) {
  bool cancel = false;
  bool json = false;
  Grammar{call}
      .flag("--cancel", cancel, "First cancel every job (on a node: those on it), and wait")
      .json(json)
      .note("The next `troupe up` takes over the jobs that run or wait.")
      .parse();

  client::Client client;
  Stopped stopped{client.home().path};
  bool is_clear = true;
  if (const auto daemon = find_daemon(client.home())) {
    if (cancel) is_clear = clear_jobs(client, *daemon);
    stop(client, daemon->pid);
    stopped.pid = daemon->pid;
  }
  if (json) {
    print_json(stopped);
  } else {
    print((stopped.pid ? "Troupe is down in " : "No daemon serves ") + printable(stopped.home) +
          ".\n");
  }
  return is_clear ? 0 : 1;
}

}  // namespace troupe::cli
