#include "runtime/shepherd/system/credentials.hpp"

#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/processes.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

/// Part of the C library. A static program cannot load the name service's modules itself.
constexpr const char* getent = "/usr/bin/getent";

}  // namespace

bool must_become(const User& user) {
  const uid_t self = ::geteuid();
  return user.uid != self || (self == 0 && user.gid != ::getegid());
}

Groups look_up_groups(const User& user) {
  auto pipe = Pipe::open();
  const pid_t child = fork_to("getent", [&] {
    ::dup2(pipe.write.get(), STDOUT_FILENO);
    ::execl(getent, "getent", "--", "initgroups", user.name.c_str(), nullptr);
    ::_exit(127);
  });
  pipe.write.reset();
  std::string line;
  pollfd readable{pipe.read.get(), POLLIN};
  while (read_available(readable.fd, line)) poll_until({&readable, 1}, never);
  int status = 0;
  ::waitpid(child, &status, 0);
  if (status != 0 || !line.starts_with(user.name) || !line.ends_with('\n')) {
    throw std::runtime_error{"cannot look up the groups of user " + user.name + " (" + getent +
                             ": " + ending_text(status) + ')'};
  }
  // The line holds the name, and then the numbers of the supplementary groups.
  line.pop_back();
  Groups groups{user.gid};
  for (const auto word : split(std::string_view{line}.substr(user.name.size()), ' ')) {
    const auto group = parse_number<gid_t>(word);
    if (group && group != user.gid) groups.push_back(*group);
  }
  return groups;
}

void become(const User& user, const std::optional<Groups>& groups) {
  if (!must_become(user)) return;
  const auto all = groups ? *groups : look_up_groups(user);
  // setuid and setgid, because their kin take the id -1 to mean "stay root".
  if (::setgroups(all.size(), all.data()) != 0 || ::setgid(user.gid) != 0 ||
      ::setuid(user.uid) != 0) {
    throw_errno("cannot become user " + user.name);
  }
}

void become_in_private(const User& user, const std::optional<Groups>& groups) {
  if (!must_become(user)) return;
  become(user, groups);
  ::prctl(PR_SET_DUMPABLE, 0);
}

}  // namespace troupe::shepherd
