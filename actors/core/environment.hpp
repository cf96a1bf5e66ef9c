#pragma once

#include <string_view>

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

TROUPE_ENUM(LogLevel, debug, info, warning, error)

/// The outside world, as far as actors may know it directly.
class Environment {
 public:
  virtual ~Environment() = default;
  /// For stamps and begin times. It may step.
  virtual Instant now() const = 0;
  virtual void log(LogLevel level, std::string_view path, std::string_view text) = 0;
  virtual void set_log_level(LogLevel level) = 0;
};

}  // namespace troupe
