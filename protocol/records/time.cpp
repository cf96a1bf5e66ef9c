#include "protocol/records/time.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

namespace troupe {
namespace {

using namespace std::chrono;

template <class Large, class Small>
std::string in_two_units(Duration duration, const char* large, const char* small) {
  const auto whole = floor<Large>(duration);
  const auto rest = floor<Small>(duration - whole).count();
  auto text = std::to_string(whole.count()) + large;
  return rest == 0 ? text : text + ' ' + std::to_string(rest) + small;
}

template <class Unit>
std::string to_one_decimal(Duration duration, const char* unit) {
  const auto tenths = duration * 10 / Unit{1};
  auto text = std::to_string(tenths / 10);
  if (tenths % 10 != 0) text += '.' + std::to_string(tenths % 10);
  return text + unit;
}

}  // namespace

std::string to_text(Duration duration) {
  if (duration < Duration::zero()) return '-' + to_text(-std::max(duration, -Duration::max()));
  if (duration >= days{1}) return in_two_units<days, hours>(duration, "d", "h");
  if (duration >= 1h) return in_two_units<hours, minutes>(duration, "h", "m");
  if (duration >= 1min) return in_two_units<minutes, seconds>(duration, "m", "s");
  if (duration >= 1s || duration == 0s) return to_one_decimal<seconds>(duration, "s");
  return to_one_decimal<milliseconds>(duration, "ms");
}

std::string to_text(Instant instant) {
  const auto day = floor<days>(instant);
  const year_month_day date{day};
  const auto millis = static_cast<int>(floor<milliseconds>(instant - day).count());
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02u-%02uT%02d:%02d:%02d.%03dZ", int{date.year()},
                unsigned{date.month()}, unsigned{date.day()}, millis / 3'600'000,
                millis / 60'000 % 60, millis / 1000 % 60, millis % 1000);
  return text.data();
}

Duration backoff(Duration first, unsigned earlier_tries, Duration cap) {
  for (; earlier_tries > 0 && first > Duration::zero(); --earlier_tries) {
    if (first > cap / 2) return cap;
    first *= 2;
  }
  return std::min(first, cap);
}

}  // namespace troupe
