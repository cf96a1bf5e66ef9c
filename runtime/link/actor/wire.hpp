#pragma once

// CAF's own protocol (BASP) over a TLS connection. This file and the scribe are all that know it.

#include <atomic>
#include <caf/actor.hpp>

#include "protocol/interfaces/vocabulary.hpp"
#include "runtime/link/transport/tls.hpp"

namespace troupe::link {

/// For a daemon that listens or joins. One that does neither is spared CAF's network thread.
void load_networking(caf::actor_system_config& config);
/// Removes the servers through which CAF lets peers spawn actors and change settings.
void close_remote_services(caf::actor_system& system);

struct FromWire {
  uint64_t wire = 0;
  std::string bytes;  ///< Empty if CAF could not read the message.
  TROUPE_MESSAGE(FromWire)
};

struct WireClosed {
  uint64_t wire = 0;
  std::string cause;
  TROUPE_MESSAGE(WireClosed)
};

/// Carries messages of bytes, in order, between two actors. Its owner gets FromWire for each, and
/// WireClosed last.
class Wire {
 public:
  enum class Side { controller, node };

  Wire(caf::actor_system& system, TlsStream stream, Side side, caf::actor owner);
  /// Closes the connection, whatever is still unsent.
  ~Wire();
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;

  uint64_t id() const { return endpoint_.id(); }
  /// The controller's messages wait until the node has sent one.
  void send(std::string bytes) const;
  uint64_t bytes_heard() const { return *bytes_heard_; }

 private:
  std::shared_ptr<std::atomic<uint64_t>> bytes_heard_;
  caf::actor endpoint_;
};

}  // namespace troupe::link
