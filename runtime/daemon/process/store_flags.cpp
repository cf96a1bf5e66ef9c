#include "runtime/daemon/process/store_flags.hpp"

#include <cctype>

#include "config/values.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

constexpr size_t most_url_bytes = 8192;
constexpr Duration shortest_lease = std::chrono::seconds{1};
constexpr Duration longest_lease = std::chrono::hours{1};

}  // namespace

std::string read_store_url(const std::string& text) {
  if (text.size() > most_url_bytes) {
    throw config::InputError{"the URL is longer than " + size_text(most_url_bytes)};
  }
  if (text.starts_with("postgresql://") || text.starts_with("postgres://")) return text;
  throw config::InputError{
      "give a URL whose scheme is postgresql, with a user, a host and a database"};
}

std::string read_store_url(const Fd& source) {
  auto text = read_all(source.get(), "the descriptor of --store-fd", most_url_bytes + 1);
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  return read_store_url(text);
}

Duration read_lease_time(const std::string& text) {
  const auto time = config::parse_duration(text);
  if (time >= shortest_lease && time <= longest_lease) return time;
  throw config::InputError{"must be from " + to_text(shortest_lease) + " to " +
                           to_text(longest_lease)};
}

std::optional<Duration> read_history_time(const std::string& text) {
  if (text == "forever") return std::nullopt;
  // What is purged is gone, so "90" must not be taken for seconds or minutes.
  if (text.empty() || std::isalpha(static_cast<unsigned char>(text.back())) == 0) {
    throw config::InputError{"give a time with its unit, like 90d, or forever"};
  }
  const auto time = config::parse_duration(text);
  if (time >= std::chrono::seconds{1}) return time;
  throw config::InputError{"must be at least 1s"};
}

}  // namespace troupe
