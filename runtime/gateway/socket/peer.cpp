#include "runtime/gateway/socket/peer.hpp"

#include <sys/socket.h>

#include "runtime/posix/logins.hpp"

namespace troupe {
namespace {

constexpr std::chrono::minutes name_lifetime{10};

}  // namespace

std::optional<User> Peers::identify(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return std::nullopt;
  const auto now = std::chrono::steady_clock::now();
  auto& name = names_[peer.uid];
  if (now >= name.stale_at) name = {name_of_uid(peer.uid), now + name_lifetime};
  return User{peer.uid, peer.gid, name.text};
}

}  // namespace troupe
