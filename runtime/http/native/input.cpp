#include "runtime/http/native/input.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "config/values.hpp"
#include "protocol/records/text.hpp"

namespace troupe::http {
namespace {

using Takes = Parameter::Takes;

constexpr int deepest_nesting = 8;
/// A value takes many times its text's room once it is parsed.
constexpr size_t most_values = 100'000;

[[noreturn]] void refuse(const Parameter& parameter, std::string_view problem) {
  config::Place{.option = parameter.name}.refuse(problem);
}

const Parameter& parameter_named(const std::string& name, const Parameters& known,
                                 const std::string& noun) {
  const auto found = std::ranges::find(known, name, &Parameter::name);
  if (found != known.end()) return *found;
  std::vector<std::string_view> names(known.size());
  std::ranges::transform(known, names.begin(), &Parameter::name);
  const std::string near{config::nearest(name, names)};
  const auto advice = !near.empty()   ? "did you mean " + near + '?'
                      : names.empty() ? "this operation takes none"
                                      : "there are " + join({names.begin(), names.end()}, ", ");
  throw Failure{400, "unknown " + noun + ' ' + config::in_quotes(name) + "; " + advice};
}

nlohmann::json parse_body(const std::string& body) {
  size_t values = 0;
  const auto bound = [&values](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (depth > deepest_nesting) {
      throw Failure{400, "the body may be nested " + std::to_string(deepest_nesting) + " deep"};
    }
    if (++values <= most_values) return true;
    throw Failure{413, "the body may hold " + counted(most_values, "value")};
  };
  try {
    return nlohmann::json::parse(body, bound);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    throw Failure{400,
                  "the body is not JSON: " + printable(cause.substr(cause.find(']') + 2, 200))};
  }
}

std::string word_in(const nlohmann::json& value, const Parameter& parameter) {
  if (value.is_number()) return value.dump();
  if (value.is_string()) return value.get<std::string>();
  refuse(parameter, std::string{"expected a string or a number, not "} + value.type_name());
}

std::vector<std::string> words_in(const nlohmann::json& value, const Parameter& parameter) {
  const auto require = [&](bool fits, const std::string& expected) {
    if (!fits) refuse(parameter, "expected " + expected + ", not " + value.type_name());
  };
  std::vector<std::string> words;
  if (parameter.takes == Takes::flag) {
    require(value.is_boolean(), "true or false");
    words.push_back(value.dump());
  } else if (parameter.takes == Takes::list) {
    require(value.is_array(), "an array of strings");
    for (const auto& item : value) words.push_back(word_in(item, parameter));
  } else if (parameter.takes == Takes::variables) {
    require(value.is_object(), "an object of strings");
    for (const auto& item : value.items()) {
      if (item.key().find('=') != std::string::npos) refuse(parameter, "a name cannot hold =");
      words.push_back(join({item.key(), word_in(item.value(), parameter)}, "="));
    }
  } else {
    words.push_back(word_in(value, parameter));
  }
  return words;
}

}  // namespace

Input::Input(const Request& request, const Parameters& query, const Parameters& body)
    : captures_{request.captures} {
  take_query(request.query, query);
  take_body(request.body, body);
  const auto holds_nul = [](const std::string& word) { return word.find('\0') != word.npos; };
  for (const auto* known : {&query, &body}) {
    for (const auto& parameter : *known) {
      const auto given = values_.find(parameter.name);
      if (given == values_.end()) {
        if (parameter.is_required) refuse(parameter, "it is required");
      } else if (parameter.takes != Takes::script &&
                 std::ranges::any_of(given->second, holds_nul)) {
        refuse(parameter, "it cannot hold a NUL");
      }
    }
  }
}

void Input::take_query(const Fields& query, const Parameters& known) {
  for (const auto& [name, value] : query) {
    const auto& parameter = parameter_named(name, known, "query parameter");
    auto& words = values_[name];
    words = parameter.takes == Takes::list ? comma_list(value) : std::vector{value};
    if (parameter.takes != Takes::flag) continue;
    // Python spells them with a capital.
    const bool is_on = value.empty() || value == "true" || value == "True" || value == "1";
    if (!is_on && value != "false" && value != "False" && value != "0") {
      refuse(parameter, "expected true or false, not " + config::in_quotes(value));
    }
    words = {is_on ? "true" : "false"};
  }
}

void Input::take_body(const std::string& body, const Parameters& known) {
  if (body.find_first_not_of(" \t\r\n") == std::string::npos) return;
  const auto document = parse_body(body);
  if (!document.is_object()) {
    throw Failure{400, std::string{"the body must be a JSON object, not "} + document.type_name()};
  }
  for (const auto& field : document.items()) {
    const auto& parameter = parameter_named(field.key(), known, "field");
    if (!field.value().is_null()) values_[field.key()] = words_in(field.value(), parameter);
  }
}

std::optional<std::string> Input::text(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end() || found->second.empty()) return std::nullopt;
  return found->second.front();
}

std::vector<std::string> Input::list(std::string_view name) const {
  const auto found = values_.find(name);
  return found != values_.end() ? found->second : std::vector<std::string>{};
}

std::optional<uint64_t> Input::count(std::string_view name, uint64_t least, uint64_t most) const {
  return read(name, [&](std::string_view word) -> uint64_t {
    return config::parse_integer(word, static_cast<int64_t>(least), static_cast<int64_t>(most));
  });
}

std::optional<Duration> Input::duration(std::string_view name) const {
  return read(name, config::parse_duration);
}

uint32_t Input::limit() const {
  return static_cast<uint32_t>(
      count("limit", 1, limits::page_entries).value_or(limits::page_entries));
}

size_t choice_among(std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::ranges::find(names, word);
  if (found != names.end()) return found - names.begin();
  config::fail_expecting("one of " + join({names.begin(), names.end()}, ", "), word);
}

JobRef parse_job(std::string_view word) {
  if (const auto job = parse_job_ref(word)) return *job;
  config::fail_expecting("a job's id, like 12, or 12_3 for an element", word);
}

}  // namespace troupe::http
