#include "runtime/shepherd/system/credentials.hpp"

#include <grp.h>
#include <unistd.h>

#include "runtime/posix/fd.hpp"

namespace troupe::shepherd {

bool must_become(const User& user) {
  const uid_t self = ::geteuid();
  return user.uid != self || (self == 0 && user.gid != ::getegid());
}

Groups look_up_groups(const User& user) {
  Groups groups(32);
  auto count = static_cast<int>(groups.size());
  while (::getgrouplist(user.name.c_str(), user.gid, groups.data(), &count) < 0) {
    groups.resize(count);
  }
  groups.resize(count);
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

}  // namespace troupe::shepherd
