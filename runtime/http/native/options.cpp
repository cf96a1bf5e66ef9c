#include "runtime/http/native/options.hpp"

#include <algorithm>

#include "protocol/records/text.hpp"

namespace troupe::http {
namespace {

std::string field_name(std::string_view option) {
  std::string name{option};
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace

Parameters fields_for(config::OptionTable options) {
  Parameters fields;
  for (const auto& option : options) {
    if (option.name == "json" || option.name == "help" || option.name == "pty") continue;
    auto& field = fields.emplace_back(Parameter{field_name(option.name)});
    if (option.takes == config::Takes::nothing) field.takes = Parameter::Takes::flag;
    if (!option.value_name.empty()) field.help.append(option.value_name).append(": ");
    field.help += option.note;
    if (option.name == "chdir") field.help = "FOLDER: default: the user's home";
    if (option.name == "env") field = {"env", Parameter::Takes::variables, "variables to set"};
  }
  return fields;
}

std::vector<std::string> options_in(const Input& input, config::OptionTable options) {
  std::vector<std::string> words;
  for (const auto& option : options) {
    const auto field = field_name(option.name);
    const auto written = std::string{"--"}.append(option.name);
    if (option.takes == config::Takes::nothing) {
      if (input.flag(field)) words.push_back(written);
      continue;
    }
    for (const auto& value : input.list(field)) words.push_back(join({written, value}, "="));
  }
  return words;
}

std::string in_field_terms(std::string message) {
  if (!message.starts_with("--")) return message;
  const auto end = std::min(message.find_first_of(": "), message.size());
  return field_name(message.substr(2, end - 2)) + message.substr(end);
}

}  // namespace troupe::http
