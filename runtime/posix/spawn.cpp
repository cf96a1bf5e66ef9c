#include "runtime/posix/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "runtime/posix/fd.hpp"
#include "runtime/posix/pointers.hpp"

namespace troupe {

pid_t spawn_in_session(const std::string& program, const std::vector<std::string>& words,
                       char* const* environment, const std::vector<int>& descriptors) {
  const auto count = static_cast<int>(descriptors.size());
  // Out of the way, so that placing one cannot overwrite another that is still to be placed.
  std::vector<Fd> moved(count);
  for (int target = 0; target < count; ++target) {
    if (descriptors[target] == null_device) continue;
    moved[target].reset(::fcntl(descriptors[target], F_DUPFD_CLOEXEC, count));
    if (!moved[target]) return -1;
  }
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  for (int target = 0; target < count; ++target) {
    moved[target] ? ::posix_spawn_file_actions_adddup2(&files, moved[target].get(), target)
                  : ::posix_spawn_file_actions_addopen(&files, target, "/dev/null", O_RDWR, 0);
  }
  ::posix_spawn_file_actions_addclosefrom_np(&files, count);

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
  const int error = ::posix_spawn(&pid, program.c_str(), &files, &attributes,
                                  as_pointers(words).data(), environment);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  errno = error;
  return error == 0 ? pid : -1;
}

}  // namespace troupe
