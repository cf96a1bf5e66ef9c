#include "runtime/shepherd/step/job_start.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <stdexcept>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/step/environment.hpp"
#include "runtime/shepherd/step/foreman_seat.hpp"
#include "runtime/shepherd/step/prolog_answer.hpp"
#include "runtime/shepherd/step/runner_seat.hpp"
#include "runtime/shepherd/step/script.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/execution.hpp"
#include "runtime/shepherd/system/output_file.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

// The result pipe carries `executing`, or a letter for who is to blame and then the detail, or
// both.
constexpr char executing = 'x';
constexpr char node_failed = 'n';
constexpr char job_failed = 'j';

void adopt_kept_streams(const StartPipes& pipes) {
  if (pipes.output >= 0) ::dup2(pipes.output, STDOUT_FILENO);
  if (pipes.error >= 0) ::dup2(pipes.error, STDERR_FILENO);
}

void open_streams(const LaunchSpec& launch, const StreamPaths& paths) {
  const bool append = launch.spec.streams.append || launch.step.attempt.number > 1;
  if (!paths.output.empty()) ::dup2(open_output(paths.output, append).get(), STDOUT_FILENO);
  if (!paths.error.empty()) {
    paths.error == paths.output ? ::dup2(STDOUT_FILENO, STDERR_FILENO)
                                : ::dup2(open_output(paths.error, append).get(), STDERR_FILENO);
  }
  const Fd input{::open(paths.input.c_str(), O_RDONLY | O_NOCTTY)};
  if (!input) throw_errno("cannot open the input file " + paths.input);
  ::dup2(input.get(), STDIN_FILENO);
}

/// A path by which the job's processes can read their script. Where the owner may not enter the
/// daemon's home, or a wrapper may hide it, it leads through a descriptor that the job inherits.
std::string reachable_path(const std::string& path, Fd script, bool is_wrapped) {
  if (!script || (!is_wrapped && ::access(path.c_str(), R_OK) == 0)) return path;
  const int inherited = ::fcntl(script.get(), F_DUPFD, inherited_descriptor);
  if (inherited < 0) throw_errno("cannot pass on the script");
  const auto process = is_wrapped ? "self" : std::to_string(::getpid());
  return "/proc/" + process + "/fd/" + std::to_string(inherited);
}

std::vector<std::string> command_line(const Payload& payload, const std::string& script_path) {
  std::vector<std::string> words;
  if (!payload.script.empty()) {
    words = interpreter_of(payload.script);
    words.push_back(script_path);
  }
  if (!payload.tasks.empty()) {
    const auto& command = payload.tasks.front().command;
    words.insert(words.end(), command.begin(), command.end());
  }
  if (words.empty()) throw std::runtime_error{"it has neither a script nor a command"};
  return words;
}

/// All that needs the daemon's rights, and then their loss. Gives the script's path.
std::string shed_privileges(const Site& site, const Assignment& assignment,
                            const StartPipes& pipes) {
  const auto& launch = *assignment.launch;
  unblock_signals();
  assignment.confine();
  adopt_kept_streams(pipes);
  close_all_except({pipes.result});

  const auto script_path = site.spool.script_file(launch.step);
  Fd script;
  const bool is_wrapped = !launch.wrapper.empty();
  if (is_wrapped || must_become(launch.owner))
    script.reset(::open(script_path.c_str(), O_RDONLY | O_CLOEXEC));
  limit_open_files(site.open_files);
  become(launch.owner, assignment.groups);
  return reachable_path(script_path, std::move(script), is_wrapped);
}

void die_with_shepherd(const Assignment& assignment) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != assignment.claim.session) ::_exit(1);
}

[[noreturn]] void become_runner(const Site& site, const Assignment& assignment,
                                const StartPipes& pipes) {
  close_all_except({pipes.result, pipes.last_words});
  auto seat = RunnerSeat::take(site, assignment);
  die_with_shepherd(assignment);
  if (!write_all(pipes.result, {&executing, 1})) ::_exit(1);
  ::close(pipes.result);
  run_in_seat(std::move(seat), pipes.last_words);
}

/// Prints what the task prolog wants printed, and gives its changes.
VariableChanges heed_prolog(const Assignment& assignment) {
  auto prolog = PrologAnswer::parse(assignment.prolog_answer);
  if (!write_all(STDOUT_FILENO, prolog.printed) || !write_all(STDERR_FILENO, prolog.complaints)) {
    throw_errno("cannot write what the task prolog has printed");
  }
  return std::move(prolog.changes);
}

[[noreturn]] void become_foreman(const Site& site, const Assignment& assignment,
                                 const StartPipes& pipes, char& blame) {
  adopt_kept_streams(pipes);
  close_all_except({pipes.result, pipes.foreman_line});
  auto seat = ForemanSeat::take(site, assignment, pipes.foreman_line);
  die_with_shepherd(assignment);
  blame = job_failed;
  ::umask(assignment.launch->spec.streams.umask);
  open_streams(*assignment.launch, assignment.paths);
  seat.prolog_changes = heed_prolog(assignment);
  seat.announce_start = [&] {
    if (!write_all(pipes.result, {&executing, 1})) ::_exit(1);
    ::close(pipes.result);
  };
  blame = node_failed;
  site.foreman(seat);
  ::_exit(0);
}

[[noreturn]] void run_as_owner(const Site& site, const Assignment& assignment,
                               const std::string& script_path, int result_pipe) {
  const auto& launch = *assignment.launch;
  // Opening may block for ever, and nothing but its shepherd knows of this process yet.
  die_with_shepherd(assignment);
  ::umask(launch.spec.streams.umask);
  const auto& folder = launch.spec.streams.folder;
  if (::chdir(folder.c_str()) != 0) throw_errno("cannot enter the working folder " + folder);
  open_streams(launch, assignment.paths);

  auto words = command_line(*launch.payload, script_path);
  words.insert(words.begin(), launch.wrapper.begin(), launch.wrapper.end());
  const auto arguments = as_pointers(words);
  const auto entries = job_environment(launch, whereabouts(site, launch), heed_prolog(assignment));
  auto variables = as_pointers(split(entries, '\0'));
  environ = variables.data();  // So that the search follows the job's PATH.
  ::prctl(PR_SET_PDEATHSIG, 0);
  if (!write_all(result_pipe, {&executing, 1})) ::_exit(1);
  ::execvp(arguments.front(), arguments.data());
  const bool is_script = !launch.payload->script.empty() && launch.wrapper.empty();
  throw_errno((is_script ? "cannot run the interpreter " : "cannot run ") + words.front());
}

}  // namespace

Whereabouts whereabouts(const Site& site, const LaunchSpec& launch) {
  return {.node = site.node_name,
          .home = site.home,
          .mark = step_mark(site.spool.incarnation(), launch.step),
          .pid = ::getpid()};
}

StartResult StartResult::parse(std::string_view message) {
  const bool reached_exec = message.starts_with(executing);
  if (reached_exec) message.remove_prefix(1);
  if (message.empty()) return {.started = reached_exec};
  return {.failure = Outcome{.state = JobState::launch_failed,
                             .detail = std::string{message.substr(1)},
                             .node_at_fault = message.front() == node_failed}};
}

void start_job(const Site& site, const Assignment& assignment, const StartPipes& pipes) {
  char blame = node_failed;
  try {
    if (assignment.claim.runner_uid) become_runner(site, assignment, pipes);
    if (pipes.foreman_line >= 0) become_foreman(site, assignment, pipes, blame);
    const auto script_path = shed_privileges(site, assignment, pipes);
    blame = job_failed;
    run_as_owner(site, assignment, script_path, pipes.result);
  } catch (const std::exception& error) {
    std::ignore =
        write_all(pipes.result, blame + abridged(printable(error.what()), max_detail_bytes));
  }
}

}  // namespace troupe::shepherd
