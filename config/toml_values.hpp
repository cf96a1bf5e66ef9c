#pragma once

// Typed values out of a TOML document, with errors that name their line.

// Compiled in, so that a program that reads no cluster file loads no library for it. Its assertions
// are off because malformed input can reach them on the way to a proper parse error.
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <functional>

#include "config/diagnostic.hpp"
#include "config/gpu_list.hpp"
#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe::config {

Place place_of(const toml::source_region& source, std::string_view key = {});

/// A value under its key. Each way to read it throws InputError if it is of another kind.
struct TomlValue {
  const toml::node& node;
  std::string_view key;

  [[noreturn]] void refuse(std::string_view problem) const;

  bool boolean() const;
  int64_t integer(int64_t least = INT64_MIN, int64_t most = INT64_MAX) const;
  const std::string& text(std::string_view expected = "a text in quotes") const;
  std::vector<std::string> names() const;
  Duration duration() const;
  int64_t size() const;
  /// Zero for "unlimited".
  Duration time_limit() const;
  /// A TOML date-time, in local time unless it has an offset.
  Instant instant() const;
  std::vector<std::string> hosts() const;
  GpuList gpus() const;
  /// The place of its word among `words`.
  size_t choice(std::span<const std::string_view> words) const;
  template <NamedEnum E>
  E choice() const {
    return static_cast<E>(choice(names_of<E>));
  }
  /// A list's items, or else the value itself.
  std::vector<TomlValue> one_or_more() const;
  /// A table's values, in the order of the file.
  std::vector<TomlValue> entries() const;
  /// The same, where each must be a table: [KEY.NAME].
  std::vector<TomlValue> named_sections() const;
};

/// Counts what a file expands to, since a few short lines can stand for more than memory holds.
class Expansion {
 public:
  /// Sorted, and each once.
  std::vector<std::string> hosts(const TomlValue& value);
  /// The same, or nothing for "*".
  void read_node_choice(const TomlValue& value, bool& all_nodes, std::vector<std::string>& names);
  /// `what` is like "host lists".
  void add(size_t bytes, const TomlValue& value, std::string_view what);

 private:
  size_t bytes_ = 0;
};

/// A key that a section may have, and what to do with its value.
struct TomlKey {
  std::string_view name;
  std::function<void(const TomlValue&)> read;
};

/// Refuses a key that is not among `keys`, and suggests the nearest.
void read_section(const TomlValue& section, const std::vector<TomlKey>& keys);

}  // namespace troupe::config
