#include "config/values.hpp"

#include <array>
#include <csignal>
#include <cstring>

#include "config/scan.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/resources.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

using namespace std::chrono_literals;

constexpr int64_t largest_size = int64_t{1} << 60;
constexpr int64_t most_cpus = 1'000'000;

/// A decimal number, kept exact.
struct Decimal {
  std::string_view whole;
  std::string_view fraction;

  static std::optional<Decimal> take(std::string_view& text) {
    Decimal number{.whole = take_while(text, is_digit)};
    if (skip(text, ".")) number.fraction = take_while(text, is_digit);
    return number.whole.empty() && number.fraction.empty() ? std::nullopt : std::optional{number};
  }

  /// This many `unit`s, rounded up; nothing if that is above `most`.
  std::optional<int64_t> times(int64_t unit, int64_t most) const {
    const auto units = whole.empty() ? 0 : parse_number<int64_t>(whole);
    if (!units || *units > most / unit) return std::nullopt;
    uint64_t part = 0;
    for (auto digit = fraction.rbegin(); digit != fraction.rend(); ++digit) {
      part = (part + static_cast<uint64_t>(*digit - '0') * unit + 9) / 10;
    }
    const int64_t total = *units * unit + static_cast<int64_t>(part);
    return total > most ? std::nullopt : std::optional{total};
  }
};

std::optional<int64_t> size_unit(std::string_view name) {
  if (name == "b") return 1;
  const auto power = std::string_view{"kmgtp"}.find(name.empty() ? '?' : name.front());
  if (power == std::string_view::npos) return std::nullopt;
  name.remove_prefix(1);
  if (!name.empty() && name != "b" && name != "i" && name != "ib") return std::nullopt;
  return int64_t{1} << (10 * (power + 1));
}

std::optional<Duration> time_unit(std::string_view name) {
  if (name == "ms") return 1ms;
  if (name == "hr" || name == "hrs") return 1h;
  if (name.size() > 3 && name.ends_with('s')) name.remove_suffix(1);
  constexpr std::array<std::pair<std::string_view, Duration>, 5> units{
      {{"second", 1s}, {"minute", 1min}, {"hour", 1h}, {"day", 24h}, {"week", 7 * 24h}}};
  for (const auto& [word, length] : units) {
    if (!name.empty() && word.starts_with(name)) return length;
  }
  return std::nullopt;
}

/// Adds `count` `unit`s to `total`, which is what `text` comes to so far.
void lengthen(Duration& total, const Decimal& count, Duration unit, std::string_view text) {
  const auto more = count.times(unit.count(), (limits::longest_duration - total).count());
  if (!more) fail_expecting("at most " + to_text(limits::longest_duration), text);
  total += Duration{*more};
}

}  // namespace

int64_t parse_integer(std::string_view text, int64_t least, int64_t most) {
  auto digits = trim(text);
  if (digits.starts_with('+') && is_number(digits.substr(1))) digits.remove_prefix(1);
  const auto number = parse_number<int64_t>(digits);
  if (number && *number >= least && *number <= most) return *number;
  fail_expecting("a whole number from " + std::to_string(least) + " to " + std::to_string(most),
                 text);
}

int64_t parse_cpus(std::string_view text) {
  auto rest = trim(text);
  const auto number = Decimal::take(rest);
  const auto millis = number && rest.empty()
                          ? number->times(millis_per_cpu, most_cpus * millis_per_cpu).value_or(0)
                          : 0;
  if (millis > 0) return millis;
  fail_expecting("a number of CPUs such as 2 or 0.5, up to " + std::to_string(most_cpus), text);
}

int64_t parse_size(std::string_view text) {
  auto rest = trim(text);
  if (rest == "0") return 0;
  const auto number = Decimal::take(rest);
  const auto unit = size_unit(lower(trim(rest)));
  if (!number || !unit) fail_expecting("a size with its unit, such as 512M or 1.5G", text);
  const auto bytes = number->times(*unit, largest_size);
  if (!bytes) fail_expecting("a size of at most " + size_text(largest_size), text);
  return *bytes;
}

Duration parse_duration(std::string_view text) {
  auto rest = trim(text);
  Duration total{};
  if (rest == "0") return total;
  do {
    const auto number = Decimal::take(rest);
    rest = trim(rest);
    const auto unit = time_unit(lower(take_while(rest, is_letter)));
    if (!number || !unit) {
      fail_expecting("a duration with its unit, such as 200ms, 90s or 1h30m", text);
    }
    lengthen(total, *number, *unit, text);
    rest = trim(rest);
  } while (!rest.empty());
  return total;
}

Duration parse_clock_duration(std::string_view text) {
  constexpr std::array<Duration, 4> units{24h, 1h, 1min, 1s};
  const bool has_days = contains(text, '-');
  const auto fields = split(trim(text), "-:");
  size_t unit = has_days ? 0 : fields.size() >= 3 ? 1 : 2;
  const bool days_lead = !has_days || text.rfind('-') == text.find_first_of("-:");
  Duration total{};
  for (const auto field : fields) {
    if (!days_lead || unit == units.size() || !is_number(field)) {
      fail_expecting("a time such as 1:30:00 or, with days, 2-12:00:00", text);
    }
    lengthen(total, {.whole = field}, units[unit++], text);
  }
  return total;
}

int parse_signal(std::string_view text) {
  const auto lowered = lower(trim(text));
  std::string_view name = lowered;
  if (is_number(name)) return static_cast<int>(parse_integer(name, 1, SIGRTMAX));
  skip(name, "sig");
  if (name == "io") return SIGIO;  // The C library calls it POLL.
  for (int signal = 1; signal < SIGRTMIN; ++signal) {
    const char* known = ::sigabbrev_np(signal);
    if (known != nullptr && lower(known) == name) return signal;
  }
  fail_expecting("a signal such as TERM, USR1 or 10", text);
}

}  // namespace troupe::config
