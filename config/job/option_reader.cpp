#include "config/job/option_reader.hpp"

#include <algorithm>

#include "config/job/directive_words.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

std::string long_form(std::string_view name) { return "--" + std::string{name}; }

std::string in_usual_spelling(std::string_view name) {
  auto usual = lower(name);
  std::replace(usual.begin(), usual.end(), '_', '-');
  return usual;
}

bool is_operand(std::string_view word) { return !word.starts_with('-') || word == "-"; }

/// So that an option whose value was forgotten does not swallow the next one. "-1" is a value.
bool looks_like_option(std::string_view word) {
  return !is_operand(word) && (word[1] == '-' || is_letter(word[1]));
}

class OptionReader {
 public:
  OptionReader(Words& words, OptionTable options, const Place& line, Warnings& warnings)
      : words_{words}, options_{options}, line_{line}, warnings_{warnings} {}

  Matches command_line() {
    while (!words_.empty() && !is_operand(words_.front()) && words_.front() != "--") read_option();
    return std::move(matches_);
  }

  Matches directive() {
    while (!words_.empty()) is_operand(words_.front()) ? read_stray_word() : read_option();
    return std::move(matches_);
  }

 private:
  Place place_of(std::string_view spelling) const { return {line_.line, printable(spelling)}; }

  void note_slip(std::string_view written, std::string_view meant) {
    warnings_.add(place_of(written), "read as " + std::string{meant});
  }

  const Option* named(std::string_view name) const {
    const auto found = std::find_if(options_.begin(), options_.end(),
                                    [&](const Option& option) { return option.name == name; });
    return found == options_.end() ? nullptr : &*found;
  }

  const Option* meant_by(const Option& option) const {
    const bool points_on =
        option.treatment == Treatment::alias || option.treatment == Treatment::retired;
    return points_on ? named(option.note) : &option;
  }

  std::vector<const Option*> abbreviated_by(std::string_view prefix) const {
    std::vector<const Option*> found;
    for (const auto& option : options_) {
      if (option.treatment == Treatment::retired || !option.name.starts_with(prefix)) continue;
      const auto* meant = meant_by(option);
      if (std::find(found.begin(), found.end(), meant) == found.end()) found.push_back(meant);
    }
    return found;
  }

  [[noreturn]] void refuse_unknown(std::string_view written, std::string_view name) const {
    std::vector<std::string_view> names;
    for (const auto& option : options_) {
      if (meant_by(option) == &option) names.push_back(option.name);
    }
    const auto guess = nearest(name, names);
    throw UnknownOption{(line_.line.empty() ? "" : line_.line + ": ") + "unknown option " +
                            in_quotes(written) +
                            (guess.empty() ? "" : "; did you mean " + long_form(guess) + '?'),
                        written};
  }

  const Option& look_up(std::string_view written) {
    const auto name = in_usual_spelling(trim(written, "-"));
    if (name.empty()) refuse_unknown(written, name);
    const auto* exact = named(name);
    auto found = exact != nullptr ? std::vector{meant_by(*exact)} : abbreviated_by(name);
    bool slipped =
        written != long_form(name) || (exact != nullptr && exact->treatment == Treatment::retired);
    if (const auto* option = lettered(options_, written.back());
        name.size() == 1 && option != nullptr) {
      found = {option};
      slipped = true;
    }
    if (found.empty()) refuse_unknown(written, name);
    if (found.size() > 1) {
      std::vector<std::string> names(found.size());
      std::transform(found.begin(), found.end(), names.begin(),
                     [](const Option* option) { return long_form(option->name); });
      place_of(written).refuse("is ambiguous; write one of " + join(names, ", "));
    }
    if (slipped) note_slip(written, long_form(found.front()->name));
    return *found.front();
  }

  void read_option() {
    const auto word = take_word(words_);
    // To getopt "-output=x" is -o with "utput=x", which nobody means.
    const bool is_long =
        word.starts_with("--") || named(lower(cut(word, '=').first.substr(1))) != nullptr;
    is_long ? read_long(word) : read_letters(word);
  }

  void read_long(std::string_view word) {
    const auto [written, value] = cut(word, '=');
    const auto& option = look_up(written);
    add(option, long_form(option.name), contains(word, '=') ? std::optional{value} : std::nullopt);
  }

  void read_letters(std::string_view word) {
    for (auto rest = word.substr(1); !rest.empty();) {
      const auto* option = lettered(options_, rest.front());
      if (option == nullptr) refuse_unknown(cut(word, '=').first, cut(word.substr(1), '=').first);
      const std::string spelling{'-', option->letter};
      rest.remove_prefix(1);
      if (option->takes == Takes::nothing || rest.empty()) {
        add(*option, spelling, std::nullopt);
        continue;
      }
      if (skip(rest, "=")) note_slip(word, spelling + ' ' + printable(rest));
      return add(*option, spelling, rest);
    }
  }

  void add(const Option& option, std::string_view spelling, std::optional<std::string_view> value) {
    const auto place = place_of(spelling);
    const bool needs_value = option.takes == Takes::value || option.takes == Takes::text;
    if (needs_value && !value && !words_.empty() && !looks_like_option(words_.front())) {
      value = take_word(words_);
    }
    if (option.treatment != Treatment::no_effect) {
      if (needs_value && !value) place.refuse("needs a value");
      if (option.takes == Takes::nothing && value) place.refuse("takes no value");
    }
    matches_.push_back({&option, std::string{value.value_or("")}, place});
  }

  void read_stray_word() {
    const auto word = take_word(words_);
    if (word == "hetjob" || word == "packjob" || word == ":") {
      line_.refuse("heterogeneous jobs are not supported; submit each part as a job of its own");
    }
    if (contains(word, '=') && named(in_usual_spelling(cut(word, '=').first)) != nullptr) {
      return read_long(word);
    }
    auto* last = matches_.empty() ? nullptr : &matches_.back();
    if (last == nullptr || last->option->takes != Takes::maybe_value || !last->value.empty()) {
      refuse_stray_word(line_, word);
    }
    last->value = word;
    note_slip(last->place.option, long_form(last->option->name) + '=' + printable(word));
  }

  Words& words_;
  OptionTable options_;
  const Place& line_;
  Warnings& warnings_;
  Matches matches_;
};

}  // namespace

std::string_view take_word(Words& words) {
  const auto& word = words.front();
  words = words.subspan(1);
  return word;
}

const Option* lettered(OptionTable options, char letter) {
  const auto found = std::ranges::find(options, letter, &Option::letter);
  return letter == 0 || found == options.end() ? nullptr : &*found;
}

void refuse_stray_word(const Place& line, std::string_view word) {
  line.refuse(in_quotes(word) +
              " is no option; put a value with spaces in quotes, and a remark after a '#'");
}

Matches take_options(Words& words, OptionTable options, Warnings& warnings) {
  return OptionReader{words, options, {}, warnings}.command_line();
}

Matches read_directive(std::string_view text, const Place& line, OptionTable options,
                       Warnings& warnings) {
  const auto all_words = directive_words(text, line, warnings);
  Words words = all_words;
  return OptionReader{words, options, line, warnings}.directive();
}

}  // namespace troupe::config
