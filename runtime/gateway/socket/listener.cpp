#include "runtime/gateway/socket/listener.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace troupe {
namespace {

constexpr rlim_t spare_descriptors = 32;

}  // namespace

Fd listen_in(const Home& home) {
  const auto path = home.socket();
  const SocketAddress address{home};
  const mode_t mode = ::geteuid() == 0 ? 0666 : 0600;
  ::unlink(path.c_str());
  Fd listener{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  if (!listener || ::bind(listener.get(), address.get(), address.size()) != 0 ||
      ::chmod(path.c_str(), mode) != 0 || ::listen(listener.get(), SOMAXCONN) != 0) {
    throw_errno("cannot listen on " + path);
  }
  return listener;
}

std::optional<Refusal> objection_to(const User& user) {
  const auto owner = ::geteuid();
  if (owner == 0 || user.uid == owner || user.uid == 0) return std::nullopt;
  return Refusal{RefusalKind::forbidden,
                 "this cluster is another user's own; start yours with `troupe up`"};
}

bool crowds_out_the_daemon(int socket) {
  // The kernel hands out the lowest free number, so all below this one are in use.
  rlimit limit{};
  return ::getrlimit(RLIMIT_NOFILE, &limit) == 0 && socket + spare_descriptors >= limit.rlim_cur;
}

}  // namespace troupe
