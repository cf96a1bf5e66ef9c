#include "runtime/shepherd/group/variable_file.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <stdexcept>

#include "config/scan.hpp"
#include "protocol/records/utf8.hpp"

namespace troupe::shepherd {
namespace {

char take_character(std::string_view& text) {
  if (text.empty()) throw std::runtime_error{"a quote is not closed"};
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

uint32_t take_code_unit(std::string_view& text) {
  constexpr size_t digits = 4;
  uint32_t unit = 0;
  if (text.size() < digits ||
      std::from_chars(text.data(), text.data() + digits, unit, 16).ptr != text.data() + digits) {
    throw std::runtime_error{"\\u needs four hexadecimal digits"};
  }
  text.remove_prefix(digits);
  return unit;
}

uint32_t take_code_point(std::string_view& text) {
  constexpr uint32_t high = 0xd800;
  constexpr uint32_t low = 0xdc00;
  constexpr uint32_t span = 0x400;
  const auto first = take_code_unit(text);
  if (first < high || first >= low + span) return first;
  const auto second = first < low && config::skip(text, "\\u") ? take_code_unit(text) : 0;
  if (second < low || second >= low + span) throw std::runtime_error{"a \\u lacks its other half"};
  return 0x10000 + (first - high) * span + (second - low);
}

void append_escaped(std::string& value, std::string_view& text) {
  constexpr std::string_view letters = "\"\\/bfnrt";
  constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
  const char letter = take_character(text);
  if (letter == 'u') return void(value += utf8_of(take_code_point(text)));
  if (!config::contains(letters, letter)) throw std::runtime_error{"it has an unknown escape"};
  value += meanings[letters.find(letter)];
}

void append_quoted(std::string& value, std::string_view& text, char quote) {
  for (char next = take_character(text); next != quote; next = take_character(text)) {
    if (next == '\\' && quote == '"') {
      append_escaped(value, text);
    } else {
      value += next;
    }
  }
}

std::string unquoted(std::string_view text) {
  std::string value;
  size_t without_last_blanks = 0;
  while (!text.empty() && text.front() != '#') {
    const char next = take_character(text);
    if (next == '"' || next == '\'') {
      append_quoted(value, text, next);
    } else {
      value += next;
    }
    if (!config::contains(config::blanks, next)) without_last_blanks = value.size();
  }
  value.resize(without_last_blanks);
  return value;
}

std::pair<std::string, std::string> assignment_in(std::string_view line) {
  if (!config::contains(line, '=')) throw std::runtime_error{"it is not NAME=value"};
  auto [name, value] = config::cut(line, '=');
  if (!config::skip(name, "export ")) config::skip(name, "export\t");
  name = config::trim(name);
  const auto is_allowed = [](char c) {
    return config::is_letter(c) || config::is_digit(c) || config::contains("_./-", c);
  };
  if (name.empty() || config::is_digit(name.front()) || !std::ranges::all_of(name, is_allowed)) {
    throw std::runtime_error{"what stands before its = is no variable's name"};
  }
  return {std::string{name}, unquoted(config::trim(value))};
}

}  // namespace

std::vector<std::pair<std::string, std::string>> parse_variable_file(std::string_view text) {
  config::skip(text, "\xef\xbb\xbf");
  std::vector<std::pair<std::string, std::string>> assignments;
  size_t number = 0;
  try {
    for (auto line : config::split(text, "\n")) {
      ++number;
      line = config::trim(line);
      if (!line.empty() && line.front() != '#') assignments.push_back(assignment_in(line));
    }
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{"line " + std::to_string(number) + ": " + error.what()};
  }
  return assignments;
}

}  // namespace troupe::shepherd
