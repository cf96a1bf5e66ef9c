#pragma once

#include <functional>
#include <memory>

#include "runtime/gateway/socket/call.hpp"
#include "runtime/gateway/socket/socket_limits.hpp"
#include "runtime/posix/home.hpp"

namespace troupe {

/// Serves a home's Unix socket from a thread of its own. A root daemon serves every user; any
/// other serves its owner and root.
class SocketServer {
 public:
  /// Listens at once, or throws. The caller holds the home's lock, so a socket found there is
  /// stale. `on_call` runs on the server's thread and must not block.
  SocketServer(const Home& home, std::function<void(Call)> on_call, SocketLimits limits = {});
  /// Removes the socket and briefly waits for clients to take the answers given so far.
  ~SocketServer();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace troupe
