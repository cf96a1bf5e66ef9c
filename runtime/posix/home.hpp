#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <string>

#include "runtime/posix/fd.hpp"

namespace troupe {

/// A daemon's state folder, and the names in it.
struct Home {
  std::string path;  ///< Absolute.

  std::string socket() const { return path + "/trouped.sock"; }
  std::string pid_file() const { return path + "/trouped.pid"; }
  std::string flags_file() const { return path + "/flags"; }
  std::string identity_file() const { return path + "/identity"; }
  std::string log_file() const { return path + "/trouped.log"; }
  std::string store() const { return path + "/store"; }
  std::string spool() const { return path + "/spool"; }
};

/// Where a daemon started by this user lives: TROUPE_HOME, else the machine's home for root and
/// the user's own for others.
Home home_to_serve();

/// Where this user's commands go: TROUPE_HOME, else the user's own cluster if one runs, else the
/// machine's.
Home home_to_call();

/// The address of a home's socket. It also reaches a path too long for `sockaddr_un`.
class SocketAddress {
 public:
  explicit SocketAddress(const Home& home);

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }
  unsigned size() const { return sizeof address_; }

 private:
  Fd folder_;
  sockaddr_un address_{};
};

}  // namespace troupe
