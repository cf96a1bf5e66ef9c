#include "runtime/cli/views/clock.hpp"

#include <algorithm>
#include <array>

namespace troupe::cli {

using std::chrono::floor;
using std::chrono::seconds;

std::tm local_parts(Instant instant) {
  const std::time_t time = floor<seconds>(instant).time_since_epoch().count();
  std::tm parts{};
  ::localtime_r(&time, &parts);
  return parts;
}

std::string by_pattern(const std::tm& parts, const char* pattern) {
  std::array<char, 256> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &parts)};
}

std::string local_text(Instant instant) { return by_pattern(local_parts(instant), "%F %T"); }

std::string local_text(Instant instant, Instant now) {
  const auto distance = to_text(floor<seconds>(std::chrono::abs(now - instant)));
  return local_text(instant) +
         (instant > now ? " (in " + distance + ')' : " (" + distance + " ago)");
}

Duration elapsed(Instant start, Instant end) { return std::max(end - start, Duration::zero()); }

}  // namespace troupe::cli
