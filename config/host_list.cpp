#include "config/host_list.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "config/diagnostic.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

using Names = std::vector<std::string>;

constexpr size_t longest_name = 255;
constexpr std::string_view expected = "node names such as n1,n2 or n[01-03,7]";

bool is_separator(char c) { return c == ',' || contains(blanks, c); }

void check_count(uint64_t count, std::string_view list) {
  if (count > most_hosts) fail_expecting("at most " + counted(most_hosts, "node"), list);
}

/// From "01-03,7". A range is as wide as its first number.
Names expand_ranges(std::string_view ranges, std::string_view list) {
  Names numbers;
  for (const auto range : split(ranges, ",")) {
    const auto [from, to] = cut(trim(range), '-');
    const auto first = parse_number<uint32_t>(from);
    const auto last = contains(range, '-') ? parse_number<uint32_t>(to) : first;
    if (!first || !last || *last < *first || from.size() > longest_name) {
      fail_expecting(expected, list);
    }
    check_count(numbers.size() + (*last - *first) + 1, list);
    for (uint64_t n = *first; n <= *last; ++n) numbers.push_back(zero_padded(n, from.size()));
  }
  return numbers;
}

/// Takes one pattern, such as "rack[1-2]n[1-4]", from the front of `rest`.
Names take_pattern(std::string_view& rest, std::string_view list) {
  Names names{""};
  while (!rest.empty() && !is_separator(rest.front())) {
    Names endings;
    if (skip(rest, "[")) {
      endings = expand_ranges(take_while(rest, [](char c) { return c != ']'; }), list);
      if (!skip(rest, "]")) fail_expecting(expected, list);
    } else {
      endings.emplace_back(take_while(rest, [](char c) { return c != '[' && !is_separator(c); }));
      if (!is_plain_name(endings.front())) fail_expecting(expected, list);
    }
    check_count(names.size() * endings.size(), list);
    Names longer;
    for (const auto& name : names) {
      for (const auto& ending : endings) {
        if (name.size() + ending.size() > longest_name) fail_expecting(expected, list);
        longer.push_back(name + ending);
      }
    }
    names = std::move(longer);
  }
  return names;
}

struct NumberedName {
  std::string_view stem;
  std::string_view digits;
  std::optional<uint32_t> number;
};

NumberedName numbered(std::string_view name) {
  const size_t stem = name.find_last_not_of("0123456789") + 1;
  return {name.substr(0, stem), name.substr(stem), parse_number<uint32_t>(name.substr(stem))};
}

/// The inverse of `expand_ranges`.
std::string compress_ranges(std::span<const NumberedName> names) {
  Names ranges;
  while (!names.empty()) {
    const auto& first = names.front();
    size_t size = 1;
    while (size < names.size() && names[size].digits == zero_padded(first.number.value_or(0) + size,
                                                                    first.digits.size())) {
      ++size;
    }
    ranges.emplace_back(first.digits);
    if (size > 1) ranges.back() += '-' + std::string{names[size - 1].digits};
    names = names.subspan(size);
  }
  return join(ranges, ",");
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  Names names;
  auto rest = list;
  for (take_while(rest, is_separator); !rest.empty(); take_while(rest, is_separator)) {
    for (auto& name : take_pattern(rest, list)) names.push_back(std::move(name));
    check_count(names.size(), list);
  }
  return names;
}

std::string compress_host_list(const std::vector<std::string>& names) {
  Names patterns;
  for (size_t next = 0; next < names.size();) {
    std::vector<NumberedName> alike{numbered(names[next++])};
    for (; next < names.size() && alike.front().number; ++next) {
      const auto name = numbered(names[next]);
      if (!name.number || name.stem != alike.front().stem) break;
      alike.push_back(name);
    }
    patterns.push_back(alike.size() == 1
                           ? names[next - 1]
                           : std::string{alike.front().stem} + '[' + compress_ranges(alike) + ']');
  }
  return join(patterns, ",");
}

std::string compress_counts(const std::vector<int64_t>& counts) {
  std::vector<std::string> runs;
  for (auto run = counts.begin(); run != counts.end();) {
    const auto next = std::find_if(run, counts.end(), [&](int64_t count) { return count != *run; });
    const auto repeats = next - run > 1 ? "(x" + std::to_string(next - run) + ')' : "";
    runs.push_back(std::to_string(*run) + repeats);
    run = next;
  }
  return join(runs, ",");
}

bool in_host_order(std::string_view left, std::string_view right) {
  const auto rank = [](std::string_view name) {
    return std::tuple{numbered(name).stem, name.size(), name};
  };
  return rank(left) < rank(right);
}

}  // namespace troupe::config
