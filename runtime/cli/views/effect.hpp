#pragma once

// What the commands that act on jobs, nodes and tokens take and give.

#include <string>

#include "protocol/records/record.hpp"

namespace troupe::cli {

/// What came of an act for one target. These field names are public: scripts rely on them.
struct Effect {
  std::string id;
  bool done = false;
  std::string detail;
  TROUPE_RECORD(Effect, id, done, detail)
};

inline constexpr std::array<std::string_view, 4> log_levels{"debug", "info", "warning", "error"};

}  // namespace troupe::cli
