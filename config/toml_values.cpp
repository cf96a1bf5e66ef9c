#include "config/toml_values.hpp"

#include <algorithm>
#include <map>

#include "config/host_list.hpp"
#include "config/job/job_values.hpp"
#include "config/values.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

template <class Parse>
auto parsed(const TomlValue& value, std::string_view expected, Parse parse) {
  const auto& text = value.text(expected);
  try {
    return parse(text);
  } catch (const InputError& error) {
    value.refuse(error.what());
  }
}

[[noreturn]] void refuse_unknown(const TomlValue& value, const std::vector<TomlKey>& keys) {
  std::vector<std::string_view> known(keys.size());
  std::ranges::transform(keys, known.begin(), &TomlKey::name);
  const auto guess = nearest(value.key, known);
  const auto remedy = guess.empty()
                          ? "the keys here are " + join({known.begin(), known.end()}, ", ")
                          : "did you mean " + in_quotes(guess) + '?';
  place_of(value.node.source()).refuse("unknown key " + in_quotes(value.key) + "; " + remedy);
}

}  // namespace

Place place_of(const toml::source_region& source, std::string_view key) {
  auto place = Place::in_file(source.path ? *source.path : "", source.begin.line);
  place.option = printable(key);
  return place;
}

void TomlValue::refuse(std::string_view problem) const {
  place_of(node.source(), key).refuse(problem);
}

bool TomlValue::boolean() const {
  if (!node.is_boolean()) refuse("expected true or false, without quotes");
  return node.as_boolean()->get();
}

int64_t TomlValue::integer(int64_t least, int64_t most) const {
  if (!node.is_integer()) refuse("expected a whole number, without quotes");
  const auto number = node.as_integer()->get();
  if (number < least) refuse("must not be below " + std::to_string(least));
  if (number > most) refuse("is too large");
  return number;
}

const std::string& TomlValue::text(std::string_view expected) const {
  if (!node.is_string()) refuse("expected " + std::string{expected});
  return node.as_string()->get();
}

std::vector<std::string> TomlValue::names() const {
  constexpr std::string_view expected = R"(a list of names, such as ["a", "b"])";
  if (!node.is_array()) refuse("expected " + std::string{expected});
  std::vector<std::string> names;
  for (const auto& item : one_or_more()) names.push_back(item.text(expected));
  return names;
}

Duration TomlValue::duration() const {
  return parsed(*this, R"(a duration in quotes, such as "30s")", parse_duration);
}

int64_t TomlValue::size() const {
  return parsed(*this, R"(a size in quotes, such as "32G")", parse_size);
}

Duration TomlValue::time_limit() const {
  return parsed(*this, R"(a time limit in quotes, such as "12h" or "unlimited")", parse_time_limit);
}

std::vector<std::string> TomlValue::hosts() const {
  return parsed(*this, R"(a host list in quotes, such as "n[1-4],login")", expand_host_list);
}

std::vector<TomlValue> TomlValue::one_or_more() const {
  if (!node.is_array()) return {*this};
  std::vector<TomlValue> items;
  for (const auto& item : *node.as_array()) items.push_back({item, key});
  return items;
}

std::vector<TomlValue> TomlValue::entries() const {
  if (!node.is_table()) refuse("expected a section, with its name in single brackets");
  std::multimap<toml::source_position, TomlValue> by_position;
  for (const auto& [name, value] : *node.as_table()) {
    by_position.emplace(name.source().begin, TomlValue{value, name.str()});
  }
  std::vector<TomlValue> entries;
  entries.reserve(by_position.size());
  for (const auto& entry : by_position) entries.push_back(entry.second);
  return entries;
}

void read_section(const TomlValue& section, const std::vector<TomlKey>& keys) {
  for (const auto& value : section.entries()) {
    const auto known = std::ranges::find(keys, value.key, &TomlKey::name);
    if (known == keys.end()) refuse_unknown(value, keys);
    known->read(value);
  }
}

}  // namespace troupe::config
