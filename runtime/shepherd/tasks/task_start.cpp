#include "runtime/shepherd/tasks/task_start.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <stdexcept>

#include "protocol/records/text.hpp"
#include "runtime/posix/passed_limits.hpp"
#include "runtime/shepherd/step/job_start.hpp"
#include "runtime/shepherd/system/execution.hpp"
#include "runtime/shepherd/system/words.hpp"
#include "runtime/shepherd/tasks/task_environment.hpp"

namespace troupe::shepherd {
namespace {

/// Within any limit on open files, and clear of the numbers that scripts pick for redirections.
constexpr int pmi_descriptor = 51;

/// Gives the failure pipe, which may have had to make way.
int keep_only(int failure_pipe, int pmi_socket) {
  if (pmi_socket >= 0) {
    if (failure_pipe == pmi_descriptor) failure_pipe = ::fcntl(failure_pipe, F_DUPFD_CLOEXEC, 0);
    ::dup2(pmi_socket, pmi_descriptor);
    ::fcntl(pmi_descriptor, F_SETFD, 0);
  }
  close_all_except({failure_pipe, pmi_socket >= 0 ? pmi_descriptor : failure_pipe});
  return failure_pipe;
}

/// As far as the node's hard limits allow.
void take_clients_limits(std::string_view environment) {
  for (const auto entry : split(environment, '\0')) {
    for (const auto& passed : passed_limits) {
      if (!entry.starts_with(passed.entry_start)) continue;
      const auto wanted = parse_number<rlim_t>(entry.substr(passed.entry_start.size()));
      rlimit limit{};
      if (!wanted || ::getrlimit(passed.resource, &limit) != 0) continue;
      limit.rlim_cur = std::min(*wanted, limit.rlim_max);
      ::setrlimit(passed.resource, &limit);
    }
  }
}

[[noreturn]] void become_task(const TaskSetting& setting, size_t local, const TaskStreams& streams,
                              int failure_pipe, int pmi_socket) {
  const auto& layout = setting.layout;
  int status = 1;
  try {
    unblock_signals();
    streams.adopt();
    failure_pipe = keep_only(failure_pipe, pmi_socket);
    limit_open_files(setting.site.open_files);
    take_clients_limits(layout.begin.environment);
    if (!write_all(STDOUT_FILENO, setting.prolog.printed) ||
        !write_all(STDERR_FILENO, setting.prolog.complaints)) {
      throw_errno("cannot write what the task prolog has printed");
    }
    const auto& own = layout.begin.tasks[local].command;
    auto words = own.empty() ? layout.begin.command : own;
    if (words.empty()) throw std::runtime_error{"it has no command"};
    words.insert(words.begin(), layout.launch.wrapper.begin(), layout.launch.wrapper.end());
    const auto arguments = as_pointers(words);
    const auto entries =
        task_environment(layout, local, whereabouts(setting.site, layout.launch),
                         pmi_socket >= 0 ? pmi_descriptor : -1, setting.prolog.changes);
    auto variables = as_pointers(split(entries, '\0'));
    environ = variables.data();  // So that the search follows the task's PATH.
    ::execvp(arguments.front(), arguments.data());
    status = errno;  // As in Slurm: 2 for a missing program.
    throw_errno("cannot run " + words.front());
  } catch (const std::exception& error) {
    std::ignore = write_all(failure_pipe, abridged(printable(error.what()), max_detail_bytes));
  }
  ::_exit(status);
}

}  // namespace

TaskProcess start_task(const TaskSetting& setting, size_t local, const TaskStreams& streams) {
  auto failure = Pipe::open();
  std::array ends{-1, -1};
  if (setting.layout.begin.serves_pmi &&
      ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot create a socket for PMI");
  }
  TaskProcess process{.failure = std::move(failure.read), .pmi = Fd{ends[0]}};
  const Fd tasks_end{ends[1]};
  process.pid = fork_to("a task", [&] {
    become_task(setting, local, streams, failure.write.get(), tasks_end.get());
  });
  return process;
}

}  // namespace troupe::shepherd
