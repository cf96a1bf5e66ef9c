#include "runtime/cli/views/clock.hpp"

#include <algorithm>
#include <array>
#include <ctime>

namespace troupe::cli {

using std::chrono::floor;
using std::chrono::seconds;

Instant now() { return floor<Duration>(std::chrono::system_clock::now()); }

std::string local_text(Instant instant) {
  const std::time_t time = floor<seconds>(instant).time_since_epoch().count();
  std::tm parts{};
  ::localtime_r(&time, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T", &parts)};
}

std::string local_text(Instant instant, Instant now) {
  const auto distance = to_text(floor<seconds>(std::chrono::abs(now - instant)));
  return local_text(instant) +
         (instant > now ? " (in " + distance + ')' : " (" + distance + " ago)");
}

Duration elapsed(Instant start, Instant end) { return std::max(end - start, Duration::zero()); }

}  // namespace troupe::cli
