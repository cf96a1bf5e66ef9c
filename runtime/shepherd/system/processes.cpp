#include "runtime/shepherd/system/processes.hpp"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <stdexcept>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {

pid_t fork_to(const char* what, const std::function<void()>& body) {
  const pid_t child = ::fork();
  if (child < 0) throw_errno(std::string{"cannot fork "} + what);
  if (child > 0) return child;
  // The child must never unwind into its parent's frames.
  try {
    body();
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

std::string ending_text(int wait_status) {
  if (WIFSIGNALED(wait_status)) return "killed by " + signal_text(WTERMSIG(wait_status));
  return "exited with status " + std::to_string(WEXITSTATUS(wait_status));
}

std::string ending_predicate(int wait_status) {
  return (WIFSIGNALED(wait_status) ? "was " : "") + ending_text(wait_status);
}

Fd open_pidfd(pid_t pid) { return Fd{static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))}; }

void send_signal(const Fd& pidfd, int signal) {
  if (pidfd) ::syscall(SYS_pidfd_send_signal, pidfd.get(), signal, nullptr, 0);
}

Ticks ticks_now() {
  constexpr Ticks per_second = 100;  // USER_HZ, which is part of Linux's ABI.
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec * per_second + now.tv_nsec * per_second / 1'000'000'000;
}

std::optional<Process> find_process(pid_t pid) {
  const auto line = read_or_empty("/proc/" + std::to_string(pid) + "/stat");
  // The name may itself hold blanks and parentheses.
  const auto open = line.find('(');
  const auto close = line.rfind(')');
  if (close == std::string::npos) return std::nullopt;
  enum Field { state, parent, group, session, threads = 17, started = 19 };
  const auto fields = split(std::string_view{line}.substr(close + 1), ' ');
  if (fields.size() <= started) return std::nullopt;
  const auto pid_at = [&](Field field) { return parse_number<pid_t>(fields[field]).value_or(0); };
  return Process{.pid = pid,
                 .parent = pid_at(parent),
                 .group = pid_at(group),
                 .session = pid_at(session),
                 .started = parse_number<Ticks>(fields[started]).value_or(0),
                 .is_zombie = fields[state] == "Z" && fields[threads] == "1",
                 .is_runnable = fields[state] == "R",
                 .name = line.substr(open + 1, close - open - 1)};
}

std::vector<Process> all_processes() {
  std::vector<Process> processes;
  for (const auto& name : names_in("/proc")) {
    const auto pid = parse_number<pid_t>(name);
    if (auto process = pid ? find_process(*pid) : std::nullopt) {
      processes.push_back(std::move(*process));
    }
  }
  return processes;
}

std::vector<Process> families(std::vector<Process> processes,
                              const std::function<bool(const Process&)>& is_root) {
  auto strangers = std::partition(processes.begin(), processes.end(), is_root);
  for (auto member = processes.begin(); member != strangers; ++member) {
    strangers = std::partition(strangers, processes.end(), [&](const Process& process) {
      return process.parent == member->pid && process.started >= member->started;
    });
  }
  processes.erase(strangers, processes.end());
  return processes;
}

void send_signal(const Process& process, int signal) {
  // Opened first: if the pid still names the same process afterwards, so does the descriptor.
  const auto pidfd = open_pidfd(process.pid);
  const auto present = find_process(process.pid);
  if (present && present->started == process.started) send_signal(pidfd, signal);
}

uint64_t pid_namespace() {
  std::array<char, 16> self{};
  struct stat info {};
  if (::readlink("/proc/self", self.data(), self.size() - 1) < 0 ||
      parse_number<pid_t>(self.data()) != ::getpid()) {
    throw std::runtime_error{"/proc does not show this pid namespace; mount one that does"};
  }
  return ::stat("/proc/self/ns/pid", &info) == 0 ? info.st_ino : 0;
}

}  // namespace troupe::shepherd
