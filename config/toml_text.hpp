#pragma once

// Values as a cluster file writes them. Each reads back exactly.

#include <vector>

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe::config {

std::string toml_of(std::string_view text);
std::string toml_of(int64_t number);
/// In the largest unit that holds it exactly.
std::string toml_of(Duration duration);
/// In UTC.
std::string toml_of(Instant instant);
std::string toml_of(std::vector<std::string> names);

template <NamedEnum E>
std::string toml_of(E value) {
  return toml_of(name_of(value));
}

std::string toml_size(int64_t bytes);
std::string toml_hosts(std::vector<std::string> names);
std::string toml_node_choice(bool all_nodes, const std::vector<std::string>& names);

std::string toml_key(std::string_view name);
std::string toml_line(std::string_view key, const std::string& value);
/// [FAMILY.NAME], after an empty line.
std::string toml_heading(std::string_view family, std::string_view name);

/// A record's fields are its section's keys.
template <Record Section>
std::string toml_section(const std::string& name, const Section& section) {
  auto text = "\n[" + name + "]\n";
  each_field(section, [&](auto key, const auto& field) { text += toml_line(key, toml_of(field)); });
  return text;
}

}  // namespace troupe::config
