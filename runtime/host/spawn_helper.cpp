#include "runtime/host/spawn_helper.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "runtime/host/pinned_program.hpp"
#include "runtime/posix/spawn.hpp"
#include "runtime/shepherd/channel.hpp"
#include "runtime/shepherd/system/processes.hpp"

namespace troupe {

SpawnedHelper spawn_helper(const std::vector<std::string>& words, char* const* environment,
                           HelperStreams streams) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot create a socket for troupe-shepherd");
  }
  Fd ours{ends[0]};
  const Fd theirs{ends[1]};
  static_assert(shepherd::channel_descriptor == 3);
  const pid_t pid = spawn_in_session(pinned_program(words.front()), words, environment,
                                     {streams.input, null_device, streams.errors, theirs.get()});
  if (pid < 0) throw_errno("cannot start " + words.front());
  auto pidfd = shepherd::open_pidfd(pid);
  if (!pidfd) {
    const int error = errno;
    ::kill(pid, SIGKILL);
    ::waitpid(pid, nullptr, 0);
    throw std::system_error{error, std::generic_category(), "cannot watch troupe-shepherd"};
  }
  return {pid, std::move(pidfd), std::move(ours)};
}

}  // namespace troupe
