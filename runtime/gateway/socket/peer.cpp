#include "runtime/gateway/socket/peer.hpp"

#include <pwd.h>
#include <sys/socket.h>

#include <array>

namespace troupe {
namespace {

constexpr std::chrono::minutes name_lifetime{10};

std::string look_up_name(uint32_t uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> strings;
  ::getpwuid_r(uid, &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? found->pw_name : std::to_string(uid);
}

}  // namespace

std::optional<User> Peers::identify(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return std::nullopt;
  const auto now = std::chrono::steady_clock::now();
  auto& name = names_[peer.uid];
  if (now >= name.stale_at) name = {look_up_name(peer.uid), now + name_lifetime};
  return User{peer.uid, peer.gid, name.text};
}

}  // namespace troupe
