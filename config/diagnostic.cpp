#include "config/diagnostic.hpp"

#include <algorithm>
#include <numeric>

#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

constexpr size_t most_warnings = 100;
constexpr size_t longest_quote = 80;

std::string lead(const std::string& part) { return part.empty() ? "" : part + ": "; }

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

Place Place::in_file(std::string_view path, size_t line) {
  return {.line = printable(path) + ':' + std::to_string(line)};
}

void Place::refuse(std::string_view problem) const {
  throw InputError{lead(line) + lead(option) + std::string{problem}};
}

void Warnings::add(const Place& place, std::string_view remark) {
  if (lines_.size() > most_warnings) return;
  if (lines_.size() == most_warnings) remark = "further warnings are left out";
  const auto start = place.line.empty() ? lead(place.option) + "warning: "
                                        : lead(place.line) + "warning: " + lead(place.option);
  auto line = start + std::string{remark};
  if (lines_.empty() || lines_.back() != line) lines_.push_back(std::move(line));
}

std::string in_quotes(std::string_view text) {
  return '\'' + printable(text.substr(0, longest_quote)) +
         (text.size() > longest_quote ? "...'" : "'");
}

void fail_expecting(std::string_view what, std::string_view found) {
  throw InputError{"expected " + std::string{what} + ", not " + in_quotes(found)};
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> names) {
  word = word.substr(0, longest_quote);
  std::string_view best;
  size_t least = std::max<size_t>(word.size() / 3, 2) + 1;
  for (const auto name : names) {
    const size_t distance = edit_distance(lower(word), lower(name));
    if (distance >= least) continue;
    least = distance;
    best = name;
  }
  return best;
}

}  // namespace troupe::config
