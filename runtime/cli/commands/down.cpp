#include <thread>

#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/daemon_process.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/job_text.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

/// For jobs to end, beyond the time from TERM to KILL.
constexpr Duration cancel_margin = 15s;
constexpr Duration exit_patience = 60s;
constexpr uint32_t most_jobs_named = 10;

struct Stopped {
  std::string home;
  std::optional<int32_t> pid;  ///< Empty if there was no daemon.
  TROUPE_RECORD(Stopped, home, pid)
};

std::optional<api::DaemonInfo> find_daemon(client::Client& client) {
  try {
    return client.call(api::Ping{});
  } catch (const client::NoDaemon&) {
    return std::nullopt;
  }
}

/// Returns some of the jobs that have not ended in time.
api::JobPage cancel_all(client::Client& client, Duration patience) {
  const client::Deadline deadline{patience};
  client::Deadline next_cancel{0s};
  for (unsigned looks = 0;; ++looks) {
    // Again and again, since a job may submit another as it goes.
    if (next_cancel.has_passed()) {
      client.call(api::CancelAll{});
      next_cancel = client::Deadline{2s};
    }
    auto left = client.call(api::ListJobs{.limit = most_jobs_named});
    if (left.jobs.empty() || deadline.has_passed()) return left;
    std::this_thread::sleep_for(backoff(2ms, looks, 50ms));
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
      .flag("--cancel", cancel, "First cancel every job, and wait for them to end")
      .json(json)
      .note("The next `troupe up` takes over the jobs that run or wait.")
      .parse();

  client::Client client;
  Stopped stopped{client.home().path};
  api::JobPage left;
  if (const auto daemon = find_daemon(client)) {
    if (cancel) left = cancel_all(client, daemon->config.timeouts.kill + cancel_margin);
    for (const auto& view : left.jobs) say(job_sentence(view));
    if (left.next) say("more jobs have not ended");
    stop(client, daemon->pid);
    stopped.pid = daemon->pid;
  }
  if (json) {
    print_json(stopped);
  } else {
    print((stopped.pid ? "Troupe is down in " : "No daemon serves ") + printable(stopped.home) +
          ".\n");
  }
  if (left.jobs.empty()) return 0;
  say("not every job ended in time; the next `troupe up` goes on stopping them");
  return 1;
}

}  // namespace troupe::cli
