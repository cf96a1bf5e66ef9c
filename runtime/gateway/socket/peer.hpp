#pragma once

#include <chrono>
#include <unordered_map>

#include "protocol/records/ids.hpp"

namespace troupe {

/// Tells who is at the other end of a Unix socket, on the kernel's word.
class Peers {
 public:
  /// A user without a name goes by the number.
  std::optional<User> identify(int socket);

 private:
  /// Kept for a while, since the user database may be across a network.
  struct Name {
    std::string text;
    std::chrono::steady_clock::time_point stale_at;
  };
  std::unordered_map<uint32_t, Name> names_;
};

}  // namespace troupe
