#include "runtime/host/spawn_launcher.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "runtime/shepherd/channel.hpp"
#include "runtime/shepherd/spool/spool.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/processes.hpp"

namespace troupe {
namespace {

using shepherd::channel_descriptor;

/// So that putting one descriptor in its place cannot overwrite another that is still to be placed.
Fd above_targets(const Fd& fd) {
  Fd moved{::fcntl(fd.get(), F_DUPFD_CLOEXEC, channel_descriptor + 1)};
  if (!moved) throw_errno("cannot pass a descriptor to the launcher");
  return moved;
}

/// Forking the daemon itself would copy its page tables and stall its threads.
pid_t spawn(const char* const* arguments, const Fd& channel, const Fd& errors) {
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_adddup2(&files, errors.get(), STDERR_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, channel.get(), channel_descriptor);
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
  const int error = ::posix_spawn(&pid, arguments[0], &files, &attributes,
                                  const_cast<char* const*>(arguments), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw std::system_error{error, std::generic_category(),
                            std::string{"cannot start "} + arguments[0]};
  }
  return pid;
}

}  // namespace

SpawnedLauncher spawn_launcher(const LauncherSettings& settings) {
  const std::string spool = std::filesystem::absolute(settings.spool);
  shepherd::Spool::create_folders(spool);

  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot create a socket for the launcher");
  }
  Fd ours{ends[0]};
  const Fd theirs{ends[1]};
  auto errors = shepherd::Pipe::open();
  const auto open_files = std::to_string(settings.open_files);
  const std::array<const char*, 7> arguments{settings.program.c_str(),   shepherd::launcher_flag,
                                             settings.home.c_str(),      spool.c_str(),
                                             settings.node_name.c_str(), open_files.c_str()};
  const pid_t pid = spawn(arguments.data(), above_targets(theirs), above_targets(errors.write));

  auto pidfd = shepherd::open_pidfd(pid);
  if (!pidfd) {
    const int error = errno;
    ::kill(pid, SIGKILL);
    ::waitpid(pid, nullptr, 0);
    throw std::system_error{error, std::generic_category(), "cannot open the launcher's pidfd"};
  }
  return {pid, std::move(pidfd), std::move(ours), std::move(errors.read)};
}

}  // namespace troupe
