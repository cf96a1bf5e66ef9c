#pragma once

#include "protocol/records/time.hpp"

namespace troupe::http {

/// What HTTP's clients may cost the daemon.
struct ServerLimits {
  size_t head_bytes = size_t{32} << 10;
  size_t body_bytes = size_t{8} << 20;
  /// Of the requests that are arriving or being served.
  size_t body_bytes_per_user = size_t{64} << 20;
  size_t body_bytes_in_all = size_t{256} << 20;

  size_t connections = 1024;
  /// Those that are serving a token. Being fewer, they leave one to drop for each newcomer.
  size_t busy_connections = 896;
  size_t busy_connections_per_user = 256;

  Duration idle_patience = std::chrono::seconds{60};  ///< Between requests.
  Duration head_patience = std::chrono::seconds{10};
  Duration body_patience = std::chrono::seconds{60};
  Duration write_patience = std::chrono::seconds{30};  ///< For each 256 KiB.
  /// How long the rest of a refused request is read, so that its sender gets to see the answer.
  Duration farewell = std::chrono::seconds{5};
};

}  // namespace troupe::http
