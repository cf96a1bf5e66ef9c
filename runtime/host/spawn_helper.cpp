#include "runtime/host/spawn_helper.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "runtime/host/pinned_program.hpp"
#include "runtime/posix/pointers.hpp"
#include "runtime/shepherd/channel.hpp"
#include "runtime/shepherd/system/processes.hpp"

namespace troupe {
namespace {

using shepherd::channel_descriptor;

/// By the number that each is to have.
using Descriptors = std::array<Fd, channel_descriptor + 1>;

/// So that putting one descriptor in its place cannot overwrite another that is still to be placed.
Fd above_targets(int fd) {
  if (fd < 0) return {};
  Fd moved{::fcntl(fd, F_DUPFD_CLOEXEC, channel_descriptor + 1)};
  if (!moved) throw_errno("cannot pass a descriptor to troupe-shepherd");
  return moved;
}

/// Forking the daemon itself would copy its page tables and stall its threads.
pid_t spawn_in_session(char* const* arguments, char* const* environment, const Descriptors& given) {
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  for (int target = 0; target <= channel_descriptor; ++target) {
    given[target] ? ::posix_spawn_file_actions_adddup2(&files, given[target].get(), target)
                  : ::posix_spawn_file_actions_addopen(&files, target, "/dev/null", O_RDWR, 0);
  }
  ::posix_spawn_file_actions_addclosefrom_np(&files, channel_descriptor + 1);

  sigset_t none;
  sigset_t all;
  ::sigemptyset(&none);
  // Not sigfillset: it leaves out two signals of glibc's own, which would then stay ignored.
  std::memset(&all, 0xff, sizeof all);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setsigdefault(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const auto program = pinned_program(arguments[0]);
  const int error =
      ::posix_spawn(&pid, program.c_str(), &files, &attributes, arguments, environment);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw std::system_error{error, std::generic_category(),
                            std::string{"cannot start "} + arguments[0]};
  }
  return pid;
}

}  // namespace

SpawnedHelper spawn_helper(const std::vector<std::string>& words, char* const* environment,
                           HelperStreams streams) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot create a socket for troupe-shepherd");
  }
  Fd ours{ends[0]};
  const Fd theirs{ends[1]};
  const pid_t pid = spawn_in_session(as_pointers(words).data(), environment,
                                     {above_targets(streams.input), Fd{},
                                      above_targets(streams.errors), above_targets(theirs.get())});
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
