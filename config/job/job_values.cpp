#include "config/job/job_values.hpp"

#include <limits>

#include "config/scan.hpp"
#include "config/values.hpp"
#include "protocol/records/limits.hpp"

namespace troupe::config {

std::string parse_name(std::string_view text) {
  if (text.empty() || text.size() > limits::name_bytes) {
    fail_expecting("a name of 1 to " + std::to_string(limits::name_bytes) + " bytes", text);
  }
  return std::string{text};
}

int32_t parse_priority(std::string_view text) {
  constexpr int32_t highest = std::numeric_limits<int32_t>::max();
  return static_cast<int32_t>(parse_integer(text, -highest, highest));
}

uint32_t parse_retries(std::string_view text) {
  return static_cast<uint32_t>(parse_integer(text, 0, limits::retries));
}

Duration parse_time_limit(std::string_view text) {
  const auto word = lower(trim(text));
  if (word == "unlimited" || word == "infinite" || word == "0") return Duration::zero();
  // Slurm reads these as minutes, PBS as seconds, and people often as hours.
  if (is_number(word)) {
    throw InputError{in_quotes(text) + " needs a unit: " + word + "s, " + word + "m or " + word +
                     'h'};
  }
  if (!contains(word, ':') && !contains(word, '-')) return parse_duration(text);
  if (split(word, ":").size() == 2 && !contains(word, '-')) {
    throw InputError{in_quotes(text) + " could start with hours or minutes; write H:M:S, or " +
                     "units as in 1h30m"};
  }
  return parse_clock_duration(text);
}

}  // namespace troupe::config
