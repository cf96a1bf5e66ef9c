#include "config/job/begin_time.hpp"

#include <array>
#include <ctime>

#include "config/scan.hpp"
#include "config/values.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

using namespace std::chrono;

constexpr std::array<std::pair<std::string_view, hours>, 5> named_times{
    {{"midnight", 0h}, {"elevenses", 11h}, {"noon", 12h}, {"fika", 15h}, {"teatime", 16h}}};

/// A date, a time of day and a zone, in that order; any may be missing.
class CalendarReader {
 public:
  CalendarReader(std::string_view text, Instant now)
      : text_{text}, lowered_{lower(trim(text))}, now_{now} {}

  Instant read() {
    rest_ = lowered_;
    const auto date = take_date();
    if (date && !rest_.empty() && contains("t- ", rest_.front())) rest_.remove_prefix(1);
    const auto time = take_time_of_day();
    const auto zone = take_zone();
    if (!rest_.empty() || (!date && !time)) fail();
    const auto at = [&](sys_days day) {
      return zone ? Instant{day + time.value_or(0s) - *zone} : local(day, time.value_or(0s));
    };
    if (date) return at(*date);
    auto day = today() - days{1};
    while (at(day) <= now_) day += days{1};
    return at(day);
  }

 private:
  [[noreturn]] void fail() const {
    fail_expecting("a time such as now+1hour, 16:00, tomorrow or 2031-06-30T16:00", text_);
  }

  int number(std::string_view digits, int most) const {
    const auto value = parse_number<int>(digits);
    if (!value || *value > most) fail();
    return *value;
  }

  int take_number(int most) { return number(take_while(rest_, is_digit), most); }

  sys_days today() const {
    const std::time_t second = floor<seconds>(now_).time_since_epoch().count();
    std::tm parts{};
    ::localtime_r(&second, &parts);
    return floor<days>(now_ + seconds{parts.tm_gmtoff});
  }

  static Instant local(sys_days day, seconds time) {
    const year_month_day date{day};
    const hh_mm_ss clock{time};
    std::tm parts{.tm_sec = static_cast<int>(clock.seconds().count()),
                  .tm_min = static_cast<int>(clock.minutes().count()),
                  .tm_hour = static_cast<int>(clock.hours().count()),
                  .tm_mday = static_cast<int>(unsigned{date.day()}),
                  .tm_mon = static_cast<int>(unsigned{date.month()}) - 1,
                  .tm_year = int{date.year()} - 1900,
                  .tm_isdst = -1};
    return Instant{seconds{std::mktime(&parts)}};
  }

  sys_days date_of(int in_year, int in_month, int on_day) const {
    const auto date = year{in_year < 100 ? in_year + 2000 : in_year} / in_month / on_day;
    if (!date.ok()) fail();
    return date;
  }

  std::optional<sys_days> take_date() {
    if (skip(rest_, "today")) return today();
    if (skip(rest_, "tomorrow")) return today() + days{1};
    const auto start = rest_;
    const auto first = take_while(rest_, is_digit);
    if (first.size() == 6) {
      return date_of(number(first.substr(4), 99), number(first.substr(0, 2), 12),
                     number(first.substr(2, 2), 31));
    }
    if (first.size() == 4 && skip(rest_, "-")) {
      const int in_month = take_number(12);
      if (!skip(rest_, "-")) fail();
      return date_of(number(first, 9999), in_month, take_number(31));
    }
    if (skip(rest_, "/")) {
      const int on_day = take_number(31);
      const int this_year{year_month_day{today()}.year()};
      return date_of(skip(rest_, "/") ? take_number(9999) : this_year, number(first, 12), on_day);
    }
    rest_ = start;
    return std::nullopt;
  }

  std::optional<seconds> take_time_of_day() {
    for (const auto& [name, time] : named_times) {
      if (skip(rest_, name)) return time;
    }
    if (rest_.empty()) return std::nullopt;
    const hours hour{take_number(23)};
    const bool has_minutes = skip(rest_, ":");
    seconds past = minutes{has_minutes ? take_number(59) : 0};
    if (skip(rest_, ":")) past += seconds{take_number(59)};
    if (skip(rest_, ".")) take_while(rest_, is_digit);
    rest_ = trim(rest_);
    const bool afternoon = skip(rest_, "pm");
    if (afternoon || skip(rest_, "am")) {
      if (hour > 12h) fail();
      return hour % 12 + (afternoon ? 12h : 0h) + past;
    }
    if (!has_minutes) fail();
    return hour + past;
  }

  std::optional<minutes> take_zone() {
    if (skip(rest_, "z") || skip(rest_, "utc")) return 0min;
    const bool east = skip(rest_, "+");
    if (!east && !skip(rest_, "-")) return std::nullopt;
    minutes offset = hours{take_number(23)};
    if (skip(rest_, ":")) offset += minutes{take_number(59)};
    return east ? offset : -offset;
  }

  std::string_view text_;
  std::string lowered_;
  std::string_view rest_;
  Instant now_;
};

bool is_duration(std::string_view text) {
  const auto count = take_while(text, [](char c) { return is_digit(c) || c == '.' || c == ' '; });
  return !count.empty() && !text.empty() && contains("smhdw", text.front());
}

}  // namespace

Instant parse_begin_time(std::string_view text, Instant now) {
  const auto lowered = lower(text);
  auto rest = trim(lowered);
  if (skip(rest, "now") && rest.empty()) return now;
  rest = trim(rest);
  if (skip(rest, "+") || is_duration(rest)) {
    return now + parse_duration(std::string{rest} + (is_number(trim(rest)) ? "s" : ""));
  }
  const auto begin = CalendarReader{text, now}.read();
  if (begin - now > limits::longest_duration) fail_expecting("a time within a century", text);
  return begin;
}

}  // namespace troupe::config
