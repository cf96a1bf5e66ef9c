#pragma once

#include "protocol/records/ids.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

/// All that is known of a token for the HTTP API, but its text.
struct Bearer {
  std::string id;
  User user;
  std::string label;
  Instant created_at;
  Instant expires_at;
  bool is_for_shell = false;  ///< From `troupe env`. The oldest of these give way to new tokens.
  TROUPE_RECORD(Bearer, id, user, label, created_at, expires_at, is_for_shell)
};

}  // namespace troupe
