#include "runtime/posix/home.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <optional>

namespace troupe {
namespace {

const char* const machine_home = "/var/lib/troupe";

std::optional<std::string> folder_named_by(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  auto path = std::filesystem::absolute(value).lexically_normal().string();
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

Home own_home() {
  if (::geteuid() == 0) return {machine_home};
  if (const auto state = folder_named_by("XDG_STATE_HOME")) return {*state + "/troupe"};
  if (const auto home = folder_named_by("HOME")) return {*home + "/.local/state/troupe"};
  return {machine_home};
}

bool is_served(const Home& home) {
  const Fd probe{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  const SocketAddress address{home};
  return ::connect(probe.get(), address.get(), address.size()) == 0 || errno == EAGAIN;
}

}  // namespace

Home home_to_serve() {
  if (const auto named = folder_named_by("TROUPE_HOME")) return {*named};
  return own_home();
}

Home home_to_call() {
  if (const auto named = folder_named_by("TROUPE_HOME")) return {*named};
  auto own = own_home();
  Home machine{machine_home};
  // With neither running, errors should name the home that `troupe up` would use.
  if (own.path == machine.path || is_served(own) || !is_served(machine)) return own;
  return machine;
}

SocketAddress::SocketAddress(const Home& home) {
  auto path = home.socket();
  if (path.size() >= sizeof address_.sun_path) {
    folder_.reset(::open(home.path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    path = Home{"/proc/self/fd/" + std::to_string(folder_.get())}.socket();
  }
  address_.sun_family = AF_UNIX;
  path.copy(address_.sun_path, sizeof address_.sun_path - 1);
}

}  // namespace troupe
