#include "runtime/daemon/tree/real_environment.hpp"

#include <spdlog/spdlog.h>

#include "protocol/records/text.hpp"

namespace troupe {

Instant RealEnvironment::now() const {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

void RealEnvironment::log(LogLevel level, std::string_view path, std::string_view text) {
  using spdlog::level::level_enum;
  constexpr std::array levels{level_enum::debug, level_enum::info, level_enum::warn,
                              level_enum::err};
  const auto as = levels.at(static_cast<size_t>(level));
  if (spdlog::should_log(as)) spdlog::log(as, "{}: {}", path, printable(text));
}

}  // namespace troupe
