#include "config/pbs/option_words.hpp"

#include "config/job/directive_words.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config::pbs {
namespace {

/// "-10" is a value.
bool is_option(std::string_view word) {
  return word.size() > 1 && word.front() == '-' && !is_number(word.substr(1));
}

class LetterReader {
 public:
  LetterReader(Words& words, OptionTable options, const Place& line, Warnings& warnings)
      : words_{words}, options_{options}, line_{line}, warnings_{warnings} {}

  Matches command_line() {
    while (!words_.empty() && words_.front().starts_with('-') && words_.front() != "-" &&
           words_.front() != "--") {
      read_option(take_word(words_));
    }
    return std::move(matches_);
  }

  Matches directive() {
    while (!words_.empty()) {
      const auto word = take_word(words_);
      word.size() > 1 && word.front() == '-' ? read_option(word) : read_stray_word(word);
    }
    return std::move(matches_);
  }

 private:
  /// A pasted dash may have become two.
  std::string_view letters_of(std::string_view word) {
    auto letters = word.substr(1);
    if (!skip(letters, "-")) return letters;
    const bool is_list = contains(letters, '=') && contains("lW", letters.front());
    if (letters.size() != 1 && !is_list) {
      line_.refuse("unknown option " + in_quotes(word) + "; PBS has no long options");
    }
    warnings_.add({line_.line, printable(word)}, "read with one dash");
    return letters;
  }

  void read_option(std::string_view word) {
    for (auto rest = letters_of(word); !rest.empty();) {
      const Place place{line_.line, printable(std::string{'-', rest.front()})};
      const auto* option = lettered(options_, rest.front());
      if (option == nullptr) line_.refuse("unknown option " + in_quotes(place.option));
      rest.remove_prefix(1);
      if (option->takes == Takes::nothing) {
        matches_.push_back({option, "", place});
        continue;
      }
      if (rest.empty() && !words_.empty() && !is_option(words_.front())) {
        rest = take_word(words_);
      } else if (rest.empty() && option->treatment == Treatment::honoured) {
        place.refuse("needs a value");
      } else {
        skip(rest, "=");
      }
      matches_.push_back({option, std::string{rest}, place});
      return;
    }
  }

  void read_stray_word(std::string_view word) {
    if (matches_.empty() && word.size() == 1 && lettered(options_, word.front()) != nullptr) {
      warnings_.add(line_, "read as -" + printable(word));
      return read_option('-' + std::string{word});
    }
    if (matches_.empty() && contains(word, '=')) {
      warnings_.add(line_, "read as -l " + printable(word));
      return read_option("-l" + std::string{word});
    }
    if (!matches_.empty() && continues(matches_.back(), word)) return;
    refuse_stray_word(line_, word);
  }

  /// Adds `word` to the value of `last`, if a stray space has cut it off.
  bool continues(Match& last, std::string_view word) {
    constexpr std::string_view joints = "=:+,";
    if (last.option->treatment == Treatment::no_effect && last.option->takes != Takes::nothing) {
      return true;
    }
    if (!contains("lWv", last.option->letter) || last.value.empty() || word.empty()) return false;
    const bool is_cut = contains(joints, last.value.back()) || contains(joints, word.front());
    if (!is_cut && !contains(word, '=')) return false;
    warnings_.add(last.place, is_cut ? "a stray space is ignored" : "a space is read as a comma");
    last.value.append(is_cut ? "" : ",").append(word);
    return true;
  }

  Words& words_;
  OptionTable options_;
  const Place& line_;
  Warnings& warnings_;
  Matches matches_;
};

}  // namespace

Matches take_letters(Words& words, OptionTable options, Warnings& warnings) {
  return LetterReader{words, options, {}, warnings}.command_line();
}

Matches read_letters(std::string_view text, const Place& line, OptionTable options,
                     Warnings& warnings) {
  std::string joined;
  for (auto part : split(text, "\n")) {
    if (part.ends_with('\\')) part.remove_suffix(1);
    joined += part;
  }
  const auto all_words = directive_words(joined, line, warnings);
  Words words = all_words;
  return LetterReader{words, options, line, warnings}.directive();
}

}  // namespace troupe::config::pbs
