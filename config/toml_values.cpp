#include "config/toml_values.hpp"

#include <algorithm>
#include <ctime>
#include <map>
#include <set>

#include "config/cluster_check.hpp"
#include "config/host_list.hpp"
#include "config/job/job_values.hpp"
#include "config/scan.hpp"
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

/// Nothing for a time that the clocks skip.
std::optional<Instant> in_local_time(const toml::date& date, const toml::time& time) {
  std::tm parts{.tm_sec = time.second,
                .tm_min = time.minute,
                .tm_hour = time.hour,
                .tm_mday = date.day,
                .tm_mon = date.month - 1,
                .tm_year = date.year - 1900,
                .tm_isdst = -1};
  const std::chrono::seconds since_epoch{std::mktime(&parts)};
  if (parts.tm_hour != time.hour || parts.tm_min != time.minute) return std::nullopt;
  return Instant{since_epoch};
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

Instant TomlValue::instant() const {
  using namespace std::chrono;
  if (!node.is_date_time()) {
    refuse("expected a date and time without quotes, such as 2031-06-30T08:00:00");
  }
  const auto& [date, time, offset] = node.as_date_time()->get();
  const auto fraction = floor<Duration>(nanoseconds{time.nanosecond});
  if (offset) {
    return sys_days{year{date.year} / date.month / date.day} + hours{time.hour} +
           minutes{time.minute - offset->minutes} + seconds{time.second} + fraction;
  }
  const auto local = in_local_time(date, time);
  if (!local) refuse("the local clocks skip this time; give another, or add an offset like +01:00");
  return *local + fraction;
}

GpuList TomlValue::gpus() const {
  if (node.is_integer()) return {.count = integer()};
  return parsed(*this, R"(a number, or types in quotes, such as "a100:2,v100:2")", parse_gpu_list);
}

size_t TomlValue::choice(std::span<const std::string_view> words) const {
  const auto expected = "one of \"" + join({words.begin(), words.end()}, "\", \"") + '"';
  const auto& word = text(expected);
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) refuse("expected " + expected + ", not " + in_quotes(word));
  return found - words.begin();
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

std::vector<TomlValue> TomlValue::named_sections() const {
  auto sections = entries();
  for (const auto& section : sections) {
    if (section.node.is_table()) continue;
    section.refuse("expected a section with a name, [" + std::string{key} + ".NAME]");
  }
  return sections;
}

std::vector<std::string> Expansion::hosts(const TomlValue& value) {
  std::set<std::string> names;
  for (const auto& list : value.one_or_more()) {
    for (auto& name : list.hosts()) {
      add(name.size() + 1, list, "host lists");
      names.insert(std::move(name));
    }
  }
  return {names.begin(), names.end()};
}

void Expansion::read_node_choice(const TomlValue& value, bool& all_nodes,
                                 std::vector<std::string>& names) {
  all_nodes = trim(value.node.value_or(std::string_view{})) == "*";
  if (!all_nodes) names = hosts(value);
}

void Expansion::add(size_t bytes, const TomlValue& value, std::string_view what) {
  if ((bytes_ += bytes) <= most_config_bytes) return;
  value.refuse("the " + std::string{what} + " of a file can expand to at most " +
               size_text(most_config_bytes));
}

void read_section(const TomlValue& section, const std::vector<TomlKey>& keys) {
  for (const auto& value : section.entries()) {
    const auto known = std::ranges::find(keys, value.key, &TomlKey::name);
    if (known == keys.end()) refuse_unknown(value, keys);
    known->read(value);
  }
}

}  // namespace troupe::config
