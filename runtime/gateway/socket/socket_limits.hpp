#pragma once

#include "protocol/records/limits.hpp"

namespace troupe {

/// What the socket's clients may cost the daemon.
struct SocketLimits {
  size_t connections_per_user = limits::connections_per_user;
  /// Requests that are arriving or unanswered, and answers that are unsent.
  size_t bytes_per_user = size_t{256} << 20;

  // At any of these three, a connection's next request waits.
  size_t open_requests = limits::requests_per_connection;
  size_t open_request_bytes = limits::frame_bytes;
  size_t unsent_bytes = size_t{1} << 20;

  /// To finish a frame once it is begun, and to take any of the answers that wait.
  Duration patience = std::chrono::seconds{30};
  /// To take the last words on a connection that the daemon ends.
  Duration farewell = std::chrono::seconds{1};
};

}  // namespace troupe
