#include "config/job/directive_words.hpp"

#include <algorithm>

#include "config/job/pasted.hpp"
#include "config/scan.hpp"

namespace troupe::config {
namespace {

struct Word {
  std::string text;
  bool quoted = false;  ///< Somewhere; then the user has said where it ends.
};

class Splitter {
 public:
  Splitter(std::string_view text, const Place& line, Warnings& warnings)
      : rest_{text}, line_{line}, warnings_{warnings} {}

  std::vector<Word> words() {
    std::vector<Word> words;
    while (!rest_.empty() && rest_.front() != '#') {
      auto word = take_word();
      if (!word.text.empty() || word.quoted) words.push_back(std::move(word));
    }
    return words;
  }

 private:
  /// Takes the blank that ends it too.
  Word take_word() {
    Word word;
    while (!rest_.empty() && rest_.front() != '#' && !skip_blank()) {
      if (skip_invisible(rest_)) {
        warnings_.add(line_, "an invisible character is ignored");
      } else if (const char quote = take_opening_quote(word)) {
        take_quoted(quote, word);
      } else {
        take_character(word);
      }
    }
    return word;
  }

  bool skip_blank() {
    if (skip_pasted_space(rest_)) {
      warnings_.add(line_, "a no-break or other special space is read as a plain one");
      return true;
    }
    return !take_while(rest_, [](char c) { return contains(blanks, c); }).empty();
  }

  char take_opening_quote(const Word& word) {
    curly_ = false;
    if (skip(rest_, "\"")) return '"';
    if (skip(rest_, "'")) return '\'';
    // Inside a value, a curly quote is an apostrophe.
    if (!word.text.empty() && !word.text.ends_with('=')) return 0;
    const char quote = take_curly_quote(rest_);
    curly_ = quote != 0;
    return quote;
  }

  void take_quoted(char quote, Word& word) {
    word.quoted = true;
    // An editor may have curled either end alone.
    const bool ends_curly = curly_ || !contains(rest_, quote);
    while (!skip(rest_, {&quote, 1})) {
      if (rest_.empty()) line_.refuse(std::string{"the quote "} + quote + " is never closed");
      if (auto after = rest_; ends_curly && take_curly_quote(after) == quote) {
        rest_ = after;
        break;
      }
      take_character(word);
    }
    if (ends_curly) warnings_.add(line_, "curly quotes are read as straight ones");
  }

  void take_character(Word& word) {
    skip(rest_, "\\");
    if (rest_.empty()) return;
    word.text += rest_.front();
    rest_.remove_prefix(1);
  }

  std::string_view rest_;
  bool curly_ = false;  ///< Whether the open quote is.
  const Place& line_;
  Warnings& warnings_;
};

/// Repairs the dashes in an option's name. An editor turns both "-" and "--" into one long dash.
std::string with_plain_name(const std::string& word) {
  const auto name = cut(word, '=').first;
  auto plain = with_plain_dashes(name);
  if (plain == name || !plain.starts_with('-')) return word;
  const bool is_short = plain.size() == 2 || (plain.size() > 2 && is_digit(plain[2]));
  const bool lost_a_dash = !name.starts_with('-') && !plain.starts_with("--") && plain.size() > 1;
  if (lost_a_dash && !is_short) plain.insert(0, "-");
  return plain + word.substr(name.size());
}

bool is_size_unit(std::string_view word) {
  const auto unit = lower(word);
  return !unit.empty() && contains("kmgt", unit.front()) &&
         (unit.size() == 1 || unit.substr(1) == "b" || unit.substr(1) == "ib");
}

/// Whether a stray space has cut one word in two, as in "--time = 5", "-- mem", "4 G" or "A, B".
bool belong_together(const Word& left, const Word& right) {
  const std::string_view head = left.text;
  const std::string_view tail = right.text;
  if (head.empty() || tail.starts_with('-')) return false;
  if (head.starts_with('-') && head.find('=') >= head.size() - 1 && !left.quoted) {
    if (trim(head, "-").empty() || head.ends_with('=') || tail.starts_with('=')) return true;
  }
  if (left.quoted || right.quoted) return false;
  return head.ends_with(',') || (is_digit(head.back()) && is_size_unit(tail));
}

}  // namespace

std::vector<std::string> directive_words(std::string_view text, const Place& line,
                                         Warnings& warnings) {
  std::vector<Word> words;
  for (auto& word : Splitter{text, line, warnings}.words()) {
    if (auto plain = with_plain_name(word.text); plain != word.text) {
      warnings.add(line, "a pasted dash: read " + in_quotes(word.text) + " as " + in_quotes(plain));
      word.text = std::move(plain);
    }
    if (words.empty() || !belong_together(words.back(), word)) {
      words.push_back(std::move(word));
      continue;
    }
    warnings.add(line, "a stray space is ignored; leave none round '=' or inside a value");
    words.back().text += word.text;
    words.back().quoted = word.quoted;
  }
  std::vector<std::string> texts(words.size());
  std::transform(words.begin(), words.end(), texts.begin(),
                 [](Word& word) { return std::move(word.text); });
  return texts;
}

}  // namespace troupe::config
