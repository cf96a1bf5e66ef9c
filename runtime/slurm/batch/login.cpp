#include "runtime/slurm/batch/login.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <optional>

#include "config/scan.hpp"
#include "protocol/records/limits.hpp"
#include "runtime/client/deadline.hpp"
#include "runtime/posix/fd.hpp"
#include "runtime/posix/pointers.hpp"
#include "runtime/posix/spawn.hpp"

namespace troupe::slurm {
namespace {

/// It stands before and after the variables: a profile may print, and leave processes behind.
constexpr std::string_view login_fence = "TROUPE_LOGIN_FENCE\n";
constexpr const char* login_command =
    "/bin/echo TROUPE_LOGIN_FENCE; /usr/bin/env -0; /bin/echo TROUPE_LOGIN_FENCE";

pid_t start_login(const std::string& shell, int output) {
  // A leading dash is how login(1) tells any shell to read its profile.
  std::vector<std::string> words{'-' + shell.substr(shell.rfind('/') + 1), "-c", login_command};
  std::vector<std::string> variables{"PATH=/usr/local/bin:/usr/bin:/bin", "SHELL=" + shell};
  for (const auto* name : {"HOME", "LOGNAME", "USER"}) {
    if (const char* value = std::getenv(name)) variables.push_back(std::string{name} + '=' + value);
  }
  const pid_t pid = spawn_in_session(shell, words, as_pointers(variables).data(),
                                     {null_device, output, null_device});
  if (pid < 0) throw_errno("--get-user-env: cannot run " + shell);
  return pid;
}

std::optional<std::string> read_between_fences(int fd, client::Deadline deadline) {
  std::string text;
  std::array<char, 16'384> buffer;
  while (text.size() <= limits::environment_bytes &&
         client::await_descriptor(fd, POLLIN, deadline)) {
    const auto size = ::read(fd, buffer.data(), buffer.size());
    if (size <= 0) break;
    text.append(buffer.data(), static_cast<size_t>(size));
    const auto first = text.find(login_fence);
    const auto last = text.rfind(login_fence);
    if (first != last) return text.substr(0, last).substr(first + login_fence.size());
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> login_environment(Duration patience) {
  const char* named = std::getenv("SHELL");
  const std::string shell = named != nullptr && *named == '/' ? named : "/bin/sh";
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  const Fd reading{ends[0]};
  const pid_t pid = start_login(shell, Fd{ends[1]}.get());
  const auto block = read_between_fences(reading.get(), client::Deadline{patience});
  ::kill(-pid, SIGKILL);
  ::waitpid(pid, nullptr, 0);
  if (!block) {
    throw std::runtime_error{"--get-user-env: the login shell " + shell +
                             " did not tell its variables within " + to_text(patience)};
  }
  std::vector<std::string> variables;
  for (const auto entry : config::split(*block, {"\0", 1})) {
    if (config::contains(entry, '=')) variables.emplace_back(entry);
  }
  return variables;
}

}  // namespace troupe::slurm
