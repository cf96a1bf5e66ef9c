#include "config/cluster_file.hpp"

// Compiled in, so that a program that reads no cluster file loads no library for it. Its assertions
// are off because malformed input can reach them on the way to a proper parse error.
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>

#include "config/values.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

constexpr std::array<std::string_view, 5> unbuilt_sections{"hooks", "health", "nodes", "power",
                                                           "partitions"};
constexpr Duration shortest_timeout = std::chrono::milliseconds{1};
constexpr int heartbeats_until_unresponsive = 3;

Place place_of(const toml::source_region& source, std::string_view key = {}) {
  auto place = Place::in_file(source.path ? *source.path : "", source.begin.line);
  place.option = key;
  return place;
}

[[noreturn]] void refuse_unknown(const toml::key& key, std::span<const std::string_view> known) {
  const auto guess = nearest(key.str(), known);
  const auto remedy = guess.empty()
                          ? "the keys here are " + join({known.begin(), known.end()}, ", ")
                          : "did you mean " + in_quotes(guess) + '?';
  place_of(key.source()).refuse("unknown key " + in_quotes(key.str()) + "; " + remedy);
}

void read(const toml::node& node, std::string_view key, Duration& duration) {
  try {
    if (!node.is_string()) throw InputError{"expected a duration in quotes, such as \"30s\""};
    duration = parse_duration(node.as_string()->get());
    if (duration < shortest_timeout) throw InputError{"must be at least 1ms"};
  } catch (const InputError& error) {
    place_of(node.source(), key).refuse(error.what());
  }
}

void read(const toml::node& node, std::string_view key, std::vector<std::string>& names) {
  constexpr std::string_view problem = R"(expected a list of names, such as ["ada", "bo"])";
  if (!node.is_array()) place_of(node.source(), key).refuse(problem);
  for (const auto& item : *node.as_array()) {
    names.push_back(item.value_or(std::string{}));
    if (names.back().empty()) place_of(item.source(), key).refuse(problem);
  }
}

/// A record's fields are its section's keys.
template <Record Section>
void read(const toml::node& node, std::string_view name, Section& section) {
  if (!node.is_table()) {
    place_of(node.source(), name).refuse("expected a section, [" + std::string{name} + ']');
  }
  for (const auto& entry : *node.as_table()) {
    bool known = false;
    each_field(section, [&](std::string_view key, auto& field) {
      if (key != entry.first.str()) return;
      known = true;
      read(entry.second, key, field);
    });
    if (!known) refuse_unknown(entry.first, Section::field_names);
  }
}

/// Keeps heartbeat < unresponsive <= lost. Defaults give way to the values that the user set.
void order_liveness(const toml::table& set, Timeouts& timeouts) {
  auto& heartbeat = timeouts.heartbeat;
  auto& unresponsive = timeouts.unresponsive;
  auto& lost = timeouts.lost;
  if (!set.contains("unresponsive")) {
    unresponsive = std::max(unresponsive, heartbeat * heartbeats_until_unresponsive);
    if (set.contains("lost")) unresponsive = std::min(unresponsive, lost);
  }
  if (!set.contains("heartbeat")) {
    heartbeat = std::min(heartbeat, unresponsive / heartbeats_until_unresponsive);
  }
  if (!set.contains("lost")) lost = std::max(lost, unresponsive);

  if (heartbeat >= unresponsive) {
    const std::string longer = set.contains("unresponsive") ? "unresponsive" : "lost";
    place_of(set.at("heartbeat").source(), "heartbeat")
        .refuse("must be shorter than " + longer + ", which is " + to_text(unresponsive));
  }
  if (lost < unresponsive) {
    place_of(set.at("lost").source(), "lost")
        .refuse("must not be shorter than unresponsive, which is " + to_text(unresponsive));
  }
}

}  // namespace

ClusterConfig read_cluster_file(const std::string& path, std::string_view text) {
  toml::table root;
  try {
    root = toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    Place::in_file(path, error.source().begin.line).refuse(printable(error.description()));
  }
  for (const auto section : unbuilt_sections) {
    if (const auto found = root.find(section); found != root.end()) {
      place_of(found->first.source())
          .refuse("this version does not support [" + std::string{section} + "]; remove it");
    }
  }
  ClusterConfig config;
  read(root, "", config);
  if (const auto* set = root["timeouts"].as_table()) order_liveness(*set, config.timeouts);
  return config;
}

}  // namespace troupe::config
