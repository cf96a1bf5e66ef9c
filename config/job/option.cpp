#include "config/job/option.hpp"

#include "config/job/pasted.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

void take_effect(const Option& option, std::string_view value, const Context& context) {
  if (option.takes != Takes::text) {
    const auto plain = with_plain_dashes(value);
    if (plain != value) context.warn("read " + in_quotes(value) + " as " + in_quotes(plain));
    option.effect(context, plain);
  } else if (value.empty()) {
    context.warn("has no value, and is ignored");
  } else {
    option.effect(context, value);
  }
}

}  // namespace

void apply_matches(const Matches& matches, Request& request, const Surroundings& here,
                   Warnings& warnings) {
  for (const auto& [option, value, place] : matches) {
    if (option->treatment == Treatment::refused) {
      place.refuse("is not supported: " + std::string{option->note});
    }
    if (option->treatment == Treatment::no_effect) {
      warnings.add(place, "has no effect here: " + std::string{option->note});
      continue;
    }
    try {
      take_effect(*option, value, {request, here, warnings, place});
    } catch (const std::runtime_error& error) {
      auto problem = printable(error.what());
      if (!place.line.empty() && contains(value, '$')) {
        problem += "; no shell expands directives, so give this on the command line";
      }
      place.refuse(problem);
    }
  }
}

std::string help_text(OptionTable options) {
  constexpr size_t note_column = 36;
  std::string text;
  for (const auto& option : options) {
    auto line = "  --" + std::string{option.name} + ' ' + std::string{option.value_name};
    line.resize(std::max(note_column, line.size() + 1), ' ');
    text += line + std::string{option.note} + '\n';
  }
  return text;
}

}  // namespace troupe::config
