#include "runtime/shepherd/step/prolog_answer.hpp"

#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::string_view line_blanks = " \t";

/// What follows `verb` and its blanks, if the line starts so.
std::optional<std::string_view> after_verb(std::string_view verb, std::string_view line) {
  if (line.substr(0, line.find_first_of(line_blanks)) != verb) return std::nullopt;
  return line.substr(std::min(line.find_first_not_of(line_blanks, verb.size()), line.size()));
}

/// Without trailing blanks; empty if it cannot be a variable's name.
std::string_view variable_name(std::string_view text) {
  const auto name = text.substr(0, text.find_last_not_of(line_blanks) + 1);
  constexpr std::string_view forbidden{" \t=\0", 4};
  return name.find_first_of(forbidden) == std::string_view::npos ? name : "";
}

}  // namespace

PrologAnswer PrologAnswer::parse(std::string_view output) {
  PrologAnswer answer;
  for (const auto line : split(output, '\n')) {
    const auto exported = after_verb("export", line);
    const auto order = exported ? exported : after_verb("unset", line);
    if (!order) {
      const auto text = after_verb("print", line);
      if (text) answer.printed.append(*text) += '\n';
      answer.public_text.append(text.value_or(line)) += '\n';
      continue;
    }
    const auto equals = exported ? order->find('=') : order->size();
    const auto name =
        equals != std::string_view::npos ? variable_name(order->substr(0, equals)) : "";
    if (name.empty()) {
      answer.complaints += "troupe: the task prolog's line `" + abridged(printable(line), 200) +
                           "` is neither `export NAME=value` nor `unset NAME`\n";
    } else if (exported) {
      answer.changes[std::string{name}] = order->substr(equals + 1);
    } else {
      answer.changes[std::string{name}].reset();
    }
  }
  return answer;
}

}  // namespace troupe::shepherd
