#include "runtime/shepherd/group/task_variables.hpp"

#include <stdexcept>

#include "config/scan.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

bool is_part_of_reference(char c) {
  return config::is_letter(c) || config::is_digit(c) || config::contains("_.-", c);
}

/// Variables that refer to each other can double with each.
void append_within_limit(std::string& text, std::string_view more) {
  if (text.size() + more.size() > limits::script_bytes) {
    throw std::runtime_error{"with its variables, a text is longer than " +
                             size_text(limits::script_bytes)};
  }
  text += more;
}

}  // namespace

TaskVariables::TaskVariables(std::string_view entries, Values of_node)
    : of_node_{std::move(of_node)} {
  for (const auto entry : split(entries, '\0')) {
    const auto [name, value] = config::cut(entry, '=');
    variables_.emplace(name, value);
  }
}

void TaskVariables::set(const std::string& name, std::string value) {
  if (name.empty() || config::contains(name, '=') || config::contains(name, '\0')) {
    throw std::runtime_error{"no variable can be named '" + printable(name) + '\''};
  }
  if (config::contains(value, '\0'))
    throw std::runtime_error{"the value of " + name + " has a NUL"};
  variables_[name] = std::move(value);
}

void TaskVariables::add_planned(const Values& planned) {
  for (const bool of_nomad : {true, false}) {
    for (const auto& [name, value] : planned) {
      if (name.starts_with("NOMAD_") == of_nomad) set(interpolated(name), interpolated(value));
    }
  }
}

const std::string* TaskVariables::find(std::string_view name) const {
  for (const auto* values : {&variables_, &of_node_}) {
    if (const auto found = values->find(name); found != values->end()) return &found->second;
  }
  return nullptr;
}

std::string TaskVariables::interpolated(std::string_view text) const {
  constexpr std::string_view opening = "${";
  std::string result;
  for (auto at = text.find(opening); at != text.npos; at = text.find(opening)) {
    append_within_limit(result, text.substr(0, at));
    text.remove_prefix(at + opening.size());
    auto rest = text;
    const auto name = config::take_while(rest, is_part_of_reference);
    const auto* value = config::skip(rest, "}") ? find(name) : nullptr;
    append_within_limit(result, value != nullptr ? std::string_view{*value} : opening);
    if (value != nullptr) text = rest;
  }
  append_within_limit(result, text);
  return result;
}

std::string TaskVariables::rendered(const std::vector<TextPiece>& pieces) const {
  std::string result;
  for (const auto& piece : pieces) {
    const auto* value = piece.variable.empty() ? nullptr : find(piece.variable);
    if (value == nullptr && piece.is_required) {
      throw std::runtime_error{"the variable " + piece.variable + " is not set"};
    }
    append_within_limit(result, value != nullptr ? *value : piece.text);
  }
  return result;
}

}  // namespace troupe::shepherd
