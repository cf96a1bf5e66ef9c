#include "actors/scheduling/versions.hpp"

#include <algorithm>

#include "protocol/records/text.hpp"

namespace troupe {
namespace {

struct Version {
  std::vector<uint64_t> numbers;
  std::vector<std::string_view> prerelease;

  uint64_t number(size_t place) const { return place < numbers.size() ? numbers[place] : 0; }
};

std::vector<std::string_view> between_dots(std::string_view text) {
  std::vector<std::string_view> parts;
  for (auto dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.')) {
    parts.push_back(text.substr(0, dot));
    text.remove_prefix(dot + 1);
  }
  parts.push_back(text);
  return parts;
}

std::optional<Version> read_version(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  text = text.substr(0, text.find('+'));
  const auto end = std::min(text.find_first_not_of("0123456789."), text.size());
  Version version;
  for (const auto part : between_dots(text.substr(0, end))) {
    const auto number = parse_number<uint64_t>(part);
    if (!number) return std::nullopt;
    version.numbers.push_back(*number);
  }
  text.remove_prefix(end);
  if (text.starts_with('-')) text.remove_prefix(1);
  if (!text.empty()) version.prerelease = between_dots(text);
  return version;
}

std::strong_ordering order_of_releases(const Version& left, const Version& right) {
  for (size_t i = 0; i < std::max(left.numbers.size(), right.numbers.size()); ++i) {
    if (left.number(i) != right.number(i)) return left.number(i) <=> right.number(i);
  }
  return std::strong_ordering::equal;
}

/// As Semantic Versioning has it: a prerelease comes before its release, and numbers before words.
std::strong_ordering order_of_versions(const Version& left, const Version& right) {
  if (const auto order = order_of_releases(left, right); std::is_neq(order)) return order;
  if (left.prerelease.empty() || right.prerelease.empty()) {
    return left.prerelease.empty() <=> right.prerelease.empty();
  }
  for (size_t i = 0; i < std::min(left.prerelease.size(), right.prerelease.size()); ++i) {
    const auto first = parse_number<uint64_t>(left.prerelease[i]).value_or(UINT64_MAX);
    const auto second = parse_number<uint64_t>(right.prerelease[i]).value_or(UINT64_MAX);
    if (first != second) return first <=> second;
    if (left.prerelease[i] != right.prerelease[i])
      return left.prerelease[i] <=> right.prerelease[i];
  }
  return left.prerelease.size() <=> right.prerelease.size();
}

std::optional<bool> meets(const Version& own, std::string part, bool strictly_ordered) {
  std::erase(part, ' ');
  const std::string_view text = part;
  const auto sign = text.substr(0, text.find_first_not_of("<>=!~"));
  const auto bound = read_version(text.substr(sign.size()));
  if (!bound) return std::nullopt;
  const auto order = order_of_versions(own, *bound);
  if (sign.empty() || sign == "=") return std::is_eq(order);
  if (sign == "!=") return std::is_neq(order);
  const bool counts = strictly_ordered || own.prerelease.empty() ||
                      (!bound->prerelease.empty() && std::is_eq(order_of_releases(own, *bound)));
  if (sign == "<") return counts && std::is_lt(order);
  if (sign == "<=") return counts && std::is_lteq(order);
  if (sign == ">") return counts && std::is_gt(order);
  if (sign == ">=") return counts && std::is_gteq(order);
  if (sign != "~>") return std::nullopt;
  for (size_t i = 0; i + 1 < bound->numbers.size(); ++i) {
    if (own.number(i) != bound->numbers[i]) return false;
  }
  return counts && std::is_gteq(order);
}

}  // namespace

std::optional<bool> is_in_version_range(std::string_view version, std::string_view range,
                                        bool strictly_ordered) {
  const auto own = read_version(version);
  const auto parts = comma_list(range);
  if (!own || parts.empty()) return std::nullopt;
  bool meets_all = true;
  for (const auto& part : parts) {
    const auto is_met = meets(*own, part, strictly_ordered);
    if (!is_met) return std::nullopt;
    meets_all = meets_all && *is_met;
  }
  return meets_all;
}

}  // namespace troupe
