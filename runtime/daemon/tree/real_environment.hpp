#pragma once

#include "actors/core/environment.hpp"

namespace troupe {

/// The system's clock, and spdlog.
class RealEnvironment final : public Environment {
 public:
  Instant now() const override;
  void log(LogLevel level, std::string_view path, std::string_view text) override;
  void set_log_level(LogLevel level) override;
};

}  // namespace troupe
