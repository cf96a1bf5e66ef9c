#include "config/toml_text.hpp"

#include <algorithm>

#include "config/host_list.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {

std::string toml_of(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

std::string toml_of(int64_t number) { return std::to_string(number); }

std::string toml_of(Duration duration) {
  using namespace std::chrono_literals;
  constexpr std::array<std::pair<Duration, const char*>, 5> units{
      {{24h, "d"}, {1h, "h"}, {1min, "m"}, {1s, "s"}, {1ms, "ms"}}};
  if (duration == 0s) return toml_of("0s");
  for (const auto& [length, name] : units) {
    if (duration % length == 0s) return toml_of(std::to_string(duration / length) + name);
  }
  const auto decimals = std::to_string((1ms + duration % 1ms).count()).substr(1);
  return toml_of(std::to_string(duration / 1ms) + '.' + decimals + "ms");
}

std::string toml_of(Instant instant) {
  using namespace std::chrono_literals;
  const auto text = to_text(instant);
  const auto fraction = instant - std::chrono::floor<std::chrono::seconds>(instant);
  const auto decimals = '.' + std::to_string((1s + fraction).count()).substr(1);
  return text.substr(0, text.find('.')) + (fraction == 0s ? "" : decimals) + 'Z';
}

std::string toml_of(std::vector<std::string> names) {
  for (auto& name : names) name = toml_of(name);
  return '[' + join(names, ", ") + ']';
}

std::string toml_size(int64_t bytes) {
  std::string_view units = "BKMGTP";
  for (; bytes != 0 && bytes % 1024 == 0 && units.size() > 1; units.remove_prefix(1)) bytes /= 1024;
  return toml_of(std::to_string(bytes) + units.front());
}

std::string toml_hosts(std::vector<std::string> names) {
  std::ranges::sort(names, in_host_order);
  return toml_of(compress_host_list(names));
}

std::string toml_node_choice(bool all_nodes, const std::vector<std::string>& names) {
  return all_nodes ? toml_of("*") : toml_hosts(names);
}

std::string toml_key(std::string_view name) {
  const auto is_bare = [](char c) { return is_letter(c) || is_digit(c) || contains("-_", c); };
  return std::ranges::all_of(name, is_bare) ? std::string{name} : toml_of(name);
}

std::string toml_line(std::string_view key, const std::string& value) {
  return toml_key(key) + " = " + value + '\n';
}

std::string toml_heading(std::string_view family, std::string_view name) {
  return "\n[" + std::string{family} + '.' + toml_key(name) + "]\n";
}

}  // namespace troupe::config
