#include "runtime/slurm/common/format_values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "config/scan.hpp"
#include "runtime/cli/views/clock.hpp"

namespace troupe::slurm {
namespace {

/// The nearer the day, the less is said of it.
const char* relative_pattern(const std::tm& parts) {
  const auto day_of = [](const std::tm& day) { return day.tm_year * 1000 + day.tm_yday; };
  const int distance = day_of(parts) - day_of(cli::local_parts(wall_clock()));
  if (distance == -1) return "Ystday %H:%M";
  if (distance == 0) return "%H:%M:%S";
  if (distance == 1) return "Tomorr %H:%M";
  if (std::abs(distance) > 365) return "%-d %b %Y";
  return distance < 0 || distance > 6 ? "%-d %b %H:%M" : "%a %H:%M";
}

std::string padded(int64_t number, size_t digits = 2) {
  return config::zero_padded(number, digits);
}

int64_t whole_seconds(Duration span) {
  return std::max<int64_t>(span / std::chrono::seconds{1}, 0);
}

}  // namespace

std::string stamp_text(Instant instant) {
  const auto parts = cli::local_parts(instant);
  const char* variable = std::getenv("SLURM_TIME_FORMAT");
  const std::string_view wish = variable != nullptr ? variable : "";
  if (wish == "relative") return cli::by_pattern(parts, relative_pattern(parts));
  return cli::by_pattern(parts, wish.find('%') != wish.npos ? variable : "%FT%T");
}

std::string stamp_text(std::optional<Instant> instant, std::string_view absent) {
  return instant ? stamp_text(*instant) : std::string{absent};
}

std::string date_line() {
  return cli::by_pattern(cli::local_parts(wall_clock()), "%a %b %d %T %Y\n");
}

std::string short_span_text(Duration span) {
  auto text = span_text(span);
  if (span < std::chrono::hours{1}) text.erase(0, 3);
  return text.starts_with('0') ? text.substr(1) : text;
}

std::string span_text(Duration span) {
  const auto total = whole_seconds(span);
  const auto clock =
      padded(total / 3600 % 24) + ':' + padded(total / 60 % 60) + ':' + padded(total % 60);
  const auto days = total / 86'400;
  return days > 0 ? std::to_string(days) + '-' + clock : clock;
}

std::string cpu_span_text(Duration span) {
  const auto millis = span / std::chrono::milliseconds{1};
  if (millis <= 0 || span >= std::chrono::hours{1}) return span_text(span);
  return span_text(span).substr(3) + '.' + padded(millis % 1000, 3);
}

int64_t megabytes(int64_t bytes) {
  constexpr int64_t megabyte = int64_t{1} << 20;
  return bytes / megabyte + (bytes % megabyte > 0 ? 1 : 0);
}

std::string memory_text(int64_t bytes) {
  return amount_text(static_cast<uint64_t>(megabytes(bytes)), 'M');
}

std::string amount_text(uint64_t amount, char unit, SizeStyle style) {
  constexpr std::string_view units = "KMGTP";
  if (amount == 0) return "0";
  auto position = units.find(unit);
  auto number = static_cast<double>(amount);
  if (style.unit != 0) {
    const auto wanted = units.find(style.unit);
    number *= std::pow(1024, static_cast<double>(position) - static_cast<double>(wanted));
    position = wanted;
  } else if (style.converts) {
    for (; number >= 1024 && std::fmod(number, 512) == 0 && position + 1 < units.size(); ++position)
      number /= 1024;
  }
  std::array<char, 48> text{};
  std::snprintf(text.data(), text.size(), "%.*f%c", number == std::floor(number) ? 0 : 2, number,
                units[position]);
  return text.data();
}

}  // namespace troupe::slurm
