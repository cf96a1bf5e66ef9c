#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "config/slurm/srun_variables.hpp"
#include "runtime/cli/partitions.hpp"
#include "runtime/cli/submission.hpp"
#include "runtime/posix/pointers.hpp"
#include "runtime/slurm/launch/launching.hpp"
#include "runtime/slurm/launch/wording.hpp"

namespace troupe::slurm {
namespace {

constexpr std::string_view salloc_usage = R"(Usage: salloc [OPTIONS] [COMMAND [ARGS]]

Gets an allocation, runs COMMAND or your shell on this machine, and then releases it. Within
COMMAND, srun starts tasks on the allocated nodes. It takes sbatch's options for resources, and:

  -I, --immediate[=SECONDS]     fail rather than wait
  -K, --kill-command[=SIGNAL]   signal COMMAND if the allocation is revoked
      --no-shell                run nothing, and keep the allocation until scancel or its limit
      --bell                    ring the terminal's bell when it is granted
  -Q, --quiet                   print only errors

docs/compatibility.md lists all options.
)";

pid_t start_command(Words command, const Words& environment, const std::string& folder,
                    const sigset_t& mask) {
  if (::chdir(folder.c_str()) != 0) throw_errno("cannot change to " + folder);
  command[0] = program_path(command[0], folder);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &mask);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t pid = 0;
  errno = ::posix_spawnp(&pid, command[0].c_str(), nullptr, &attributes,
                         as_pointers(command).data(), as_pointers(environment).data());
  if (errno != 0) throw_errno("Unable to run command \"" + command[0] + '"');
  return pid;
}

/// The user's command, for as long as it runs in the allocation.
class Tenant {
 public:
  Tenant(tasks::Session& session, JobId job, pid_t pid, std::optional<int> eviction_signal)
      : session_{session}, job_{job}, pid_{pid}, eviction_signal_{eviction_signal} {}

  Outcome see_through() {
    watch_job();
    for (;; session_.turn()) {
      while (const auto caught = session_.signals().next()) {
        // The terminal sends INT and QUIT to the command itself.
        if (caught->signal == SIGTERM || caught->signal == SIGHUP) ::kill(pid_, caught->signal);
        if (caught->signal == SIGHUP) return {.state = JobState::cancelled, .signal = SIGHUP};
      }
      int status = 0;
      if (::waitpid(pid_, &status, WNOHANG) != pid_) continue;
      if (WIFSIGNALED(status)) return {.state = JobState::failed, .signal = WTERMSIG(status)};
      return {status == 0 ? JobState::succeeded : JobState::failed, WEXITSTATUS(status)};
    }
  }

  bool was_evicted() const { return was_evicted_; }

 private:
  void watch_job() {
    const api::AwaitJob request{.job = {job_}, .patience = tasks::long_poll};
    session_.daemon().ask(request, [this](api::Response& response) {
      const auto outcome = tasks::answer_in<api::JobView>(response).job.outcome;
      if (!outcome) return watch_job();
      was_evicted_ = true;
      tell_of_revocation(session_, job_, *outcome);
      if (eviction_signal_) ::kill(pid_, *eviction_signal_);
    });
  }

  tasks::Session& session_;
  JobId job_;
  pid_t pid_;
  std::optional<int> eviction_signal_;
  bool was_evicted_ = false;
  tasks::Errand errand_{session_};
};

Words command_or_shell(const Words& command) {
  const char* shell = std::getenv("SHELL");
  return command.empty() ? Words{shell != nullptr && *shell != 0 ? shell : "/bin/sh"} : command;
}

int occupy(tasks::Session& session, tasks::Allocation& allocation,
           const config::slurm::Launch& launch, const config::Surroundings& here) {
  auto job = allocation.job();
  job.spec.policies.partition = cli::shown_partition(job.spec.policies);
  auto eviction_signal = launch.manner.kill_command;
  if (eviction_signal == 0) eviction_signal = ::isatty(STDIN_FILENO) != 0 ? SIGHUP : SIGTERM;

  Outcome result{JobState::failed, 1};
  bool was_evicted = false;
  try {
    const auto pid = start_command(command_or_shell(launch.command),
                                   config::slurm::allocation_environment(job, here),
                                   job.spec.streams.folder, session.signals().callers_mask());
    Tenant tenant{session, job.id, pid, eviction_signal};
    result = tenant.see_through();
    was_evicted = tenant.was_evicted();
  } catch (const std::system_error& error) {
    session.tell(tasks::notice::Trouble{error.what()});
  }
  if (!was_evicted && !launch.manner.quiet) {
    session.say("Relinquishing job allocation " + std::to_string(job.id));
  }
  const auto of_job = allocation.release(result);
  if (result.state != JobState::succeeded || !of_job) return exit_code(result);
  if (!was_evicted && of_job->state != JobState::succeeded) {
    tell_of_revocation(session, job.id, *of_job);
  }
  return exit_code(*of_job);
}

}  // namespace

int salloc(const Words& words) {
  using config::slurm::Launcher;
  const auto here = cli::surroundings();
  const auto launch = read_launch(Launcher::salloc, words, here, salloc_usage);
  const auto& manner = launch.manner;
  if (manner.no_shell && !launch.command.empty()) {
    throw std::runtime_error{"--no-shell runs no command; leave out one or the other"};
  }
  auto submission = read_allocation(launch, manner.no_shell ? "no-shell" : "interactive", here);
  submission.payload.tasks.front().command = command_or_shell(launch.command);

  tasks::Session session{"salloc", slurms_wording(Launcher::salloc, manner.quiet)};
  tasks::Allocation allocation{
      session, submit_allocation(std::move(submission), "Job submit/allocate failed")};
  await_allocation(allocation, manner);
  if (!manner.quiet) session.say("Granted job allocation " + to_text(allocation.ref()));
  if (manner.bell && ::isatty(STDERR_FILENO) != 0) session.errors().write("\a");
  if (!manner.no_shell) return occupy(session, allocation, launch, here);
  allocation.leave();
  return 0;
}

}  // namespace troupe::slurm
