#pragma once

// TCP addresses and sockets. Every socket is non-blocking, and no wait is without an end.

#include <sys/socket.h>

#include <chrono>
#include <string>
#include <vector>

#include "protocol/records/time.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::link {

struct HostPort {
  std::string host;  ///< A name or an address.
  uint16_t port = 0;

  /// Like "ctl:7450", "10.0.0.1:7450" or "[::1]:7450". Throws config::InputError.
  static HostPort parse(std::string_view text);
  std::string text() const;
};

/// A flag that one thread raises and another can poll for. It stays raised.
class Alarm {
 public:
  Alarm();
  void raise() const;
  int fd() const { return event_.get(); }

 private:
  Fd event_;
};

/// Ends a wait, by an exception, after `limit` or once `cancelled` is raised.
class Patience {
 public:
  Patience(Duration limit, const Alarm& cancelled);
  void await(int fd, short events) const;

 private:
  Duration limit_;
  std::chrono::steady_clock::time_point deadline_;
  const Alarm& cancelled_;
};

/// Throws, naming the address.
Fd listen_on(const HostPort& address);
/// Resolves the name, and tries each of its addresses. Throws the last one's cause.
Fd connect_to(const HostPort& address, const Alarm& cancelled);

/// Numeric and without the port; empty if the socket has none any more.
std::string local_address(int socket);
std::string peer_address(int socket);

}  // namespace troupe::link
