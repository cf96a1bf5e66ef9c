#include "config/job/pasted.hpp"

#include <algorithm>
#include <initializer_list>

#include "config/scan.hpp"

namespace troupe::config {
namespace {

bool skip_any(std::string_view& text, std::initializer_list<std::string_view> characters) {
  if (text.empty() || static_cast<unsigned char>(text.front()) < 0x80) return false;
  return std::any_of(characters.begin(), characters.end(),
                     [&](std::string_view character) { return skip(text, character); });
}

}  // namespace

bool skip_pasted_dash(std::string_view& text) {
  return skip_any(text,
                  {"\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2015", "\u2212", "\uff0d"});
}

bool skip_pasted_space(std::string_view& text) {
  return skip_any(text, {"\u00a0", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007",
                         "\u2008", "\u2009", "\u200a", "\u202f", "\u205f", "\u3000"});
}

bool skip_invisible(std::string_view& text) {
  return skip_any(text, {"\u00ad", "\u200b", "\u200e", "\u2060", "\ufeff"});
}

char take_curly_quote(std::string_view& text) {
  if (skip_any(text, {"\u201c", "\u201d", "\u201e"})) return '"';
  return skip_any(text, {"\u2018", "\u2019", "\u201a"}) ? '\'' : '\0';
}

std::string_view without_indent(std::string_view text) {
  do {
    take_while(text, [](char c) { return contains(blanks, c); });
  } while (skip_pasted_space(text) || skip_invisible(text));
  return text;
}

std::string with_plain_dashes(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    if (skip_pasted_dash(text)) {
      plain += '-';
    } else {
      plain += text.front();
      text.remove_prefix(1);
    }
  }
  return plain;
}

}  // namespace troupe::config
