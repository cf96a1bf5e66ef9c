#include "runtime/extensions/guest/settings_table.hpp"

#include "config/values.hpp"
#include "protocol/records/text.hpp"

namespace troupe::hosting {

template <class T, class Parse>
T SettingsTable::read(std::string_view key, const std::optional<T>& unset, Parse parse) const {
  const auto found = values_.find(key);
  if (found == values_.end() && unset) return *unset;
  try {
    if (found == values_.end()) throw config::InputError{"it is missing"};
    if (found->second.size() != 1) throw config::InputError{"expected one value, not a list"};
    return parse(found->second.front());
  } catch (const config::InputError& error) {
    throw std::runtime_error{"the setting " + config::in_quotes(key) + ": " + error.what()};
  }
}

ext::Words SettingsTable::keys() const {
  ext::Words keys;
  keys.reserve(values_.size());
  for (const auto& entry : values_) keys.push_back(entry.first);
  return keys;
}

std::string SettingsTable::text(std::string_view key, Default<std::string> unset) const {
  return read(key, unset, std::identity{});
}

bool SettingsTable::flag(std::string_view key, Default<bool> unset) const {
  return read(key, unset, [](const std::string& text) {
    if (text != "true" && text != "false") config::fail_expecting("true or false", text);
    return text == "true";
  });
}

int64_t SettingsTable::integer(std::string_view key, Default<int64_t> unset) const {
  return read(key, unset, [](const std::string& text) {
    const auto number = parse_number<int64_t>(text);
    if (!number) config::fail_expecting("a whole number", text);
    return *number;
  });
}

double SettingsTable::number(std::string_view key, Default<double> unset) const {
  return read(key, unset, [](const std::string& text) {
    const auto number = parse_number<double>(text);
    if (!number) config::fail_expecting("a number", text);
    return *number;
  });
}

int64_t SettingsTable::size(std::string_view key, Default<int64_t> unset) const {
  return read(key, unset, config::parse_size);
}

Duration SettingsTable::duration(std::string_view key, Default<Duration> unset) const {
  return read(key, unset, config::parse_duration);
}

ext::Words SettingsTable::list(std::string_view key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? ext::Words{} : found->second;
}

}  // namespace troupe::hosting
