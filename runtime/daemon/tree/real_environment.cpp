#include "runtime/daemon/tree/real_environment.hpp"

#include <spdlog/spdlog.h>

#include "protocol/records/text.hpp"
#include "runtime/posix/wall_clock.hpp"

namespace troupe {
namespace {

spdlog::level::level_enum spdlog_level(LogLevel level) {
  using spdlog::level::level_enum;
  constexpr std::array levels{level_enum::debug, level_enum::info, level_enum::warn,
                              level_enum::err};
  return levels.at(static_cast<size_t>(level));
}

}  // namespace

Instant RealEnvironment::now() const { return wall_clock(); }

void RealEnvironment::log(LogLevel level, std::string_view path, std::string_view text) {
  const auto as = spdlog_level(level);
  if (spdlog::should_log(as)) spdlog::log(as, "{}: {}", path, printable(text));
}

void RealEnvironment::set_log_level(LogLevel level) { spdlog::set_level(spdlog_level(level)); }

}  // namespace troupe
