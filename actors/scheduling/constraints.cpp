#include "actors/scheduling/constraints.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "actors/scheduling/versions.hpp"
#include "protocol/records/attributes.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

constexpr size_t longest_pattern = 1024;

/// RE2 takes linear time, whatever a user writes. Compiling costs as much as matching a hundred
/// nodes, so each thread remembers its last patterns.
const RE2& compiled(const std::string& pattern) {
  constexpr size_t most_remembered = 256;
  thread_local std::unordered_map<std::string, RE2> remembered;
  if (const auto known = remembered.find(pattern); known != remembered.end()) return known->second;
  if (remembered.size() == most_remembered) remembered.clear();
  RE2::Options options{RE2::Quiet};
  options.set_max_mem(int64_t{256} << 10);
  return remembered.try_emplace(pattern, pattern, options).first->second;
}

bool matches_glob(std::string_view text, std::string_view pattern) {
  const auto first = pattern.find('*');
  if (first == std::string_view::npos) return text == pattern;
  if (!text.starts_with(pattern.substr(0, first))) return false;
  text.remove_prefix(first);
  pattern.remove_prefix(first + 1);
  for (auto star = pattern.find('*'); star != std::string_view::npos; star = pattern.find('*')) {
    const auto found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

std::partial_ordering order_of(const std::string& left, const std::string& right) {
  const auto first = parse_number<double>(left);
  const auto second = parse_number<double>(right);
  return first && second ? *first <=> *second : left <=> right;
}

bool stands_to(const std::string& own, Relation relation, const std::string& value) {
  switch (relation) {
    case Relation::equals: return own == value || std::ranges::count(comma_list(own), value) > 0;
    case Relation::exists: return true;
    case Relation::glob: return matches_glob(own, value);
    case Relation::regex: return RE2::PartialMatch(own, compiled(value));
    case Relation::less: return std::is_lt(order_of(own, value));
    case Relation::at_most: return std::is_lteq(order_of(own, value));
    case Relation::greater: return std::is_gt(order_of(own, value));
    case Relation::at_least: return std::is_gteq(order_of(own, value));
    default: return is_in_version_range(own, value, relation == Relation::semver).value_or(false);
  }
}

bool has_value(const NodeStatus& node, const std::string& attribute, const std::string& value) {
  const auto& facts = node.record.facts;
  if (attribute == "uid") {
    return facts.runs_as.uid == 0 || std::to_string(facts.runs_as.uid) == value;
  }
  if (attribute == "name") return facts.name == value;
  if (attribute == "feature") return std::ranges::count(facts.features, value) > 0;
  if (attribute == "partition") {
    return node.in_any_partition || std::ranges::count(node.partitions, value) > 0;
  }
  const auto own = attribute_of(facts, attribute);
  return own && stands_to(*own, Relation::equals, value);
}

}  // namespace

bool satisfies(const NodeStatus& node, const Constraint& constraint) {
  const auto& values = constraint.values;
  if (constraint.relation == Relation::equals) {
    const auto has = [&](auto& value) { return has_value(node, constraint.attribute, value); };
    return std::ranges::any_of(values, has) != constraint.negated;
  }
  const auto own = attribute_of(node.record.facts, constraint.attribute);
  const auto stands = [&](auto& value) { return stands_to(*own, constraint.relation, value); };
  const bool holds =
      own && (constraint.relation == Relation::exists || std::ranges::any_of(values, stands));
  return holds != constraint.negated;
}

std::optional<std::string> fault_in(const Constraint& constraint) {
  const auto relation = constraint.relation;
  for (const auto& value : constraint.values) {
    if (relation != Relation::equals && value.size() > longest_pattern) {
      return "a constraint's pattern may have at most " + counted(longest_pattern, "byte");
    }
    if (relation == Relation::regex && !compiled(value).ok()) {
      return "'" + printable(value) +
             "' is no regular expression: " + printable(compiled(value).error());
    }
    if (relation >= Relation::version && !is_in_version_range("0", value, false).has_value()) {
      return "'" + printable(value) + "' is no range of versions, such as '>= 1.2, < 2'";
    }
  }
  return std::nullopt;
}

std::string to_text(const Constraint& constraint) {
  const auto values = join(constraint.values, " or ");
  const auto& attribute = constraint.attribute;
  if (constraint.relation == Relation::equals) {
    if (attribute == "name") return (constraint.negated ? "other than " : "named ") + values;
    if (attribute == "partition" && !constraint.negated) return "in the partition " + values;
    if (attribute == "uid") return "whose daemon runs as root or as uid " + values;
  }
  constexpr std::array relations{
      " ",         "",        " like ",     " matching ",   " below ",
      " at most ", " above ", " at least ", " of version ", " of version "};
  const auto condition = relations.at(static_cast<size_t>(constraint.relation)) + values;
  // Such an attribute is that text on every node.
  if (attribute.starts_with('=')) {
    return "for which '" + attribute.substr(1) + (constraint.negated ? "' is not" : "' is") +
           condition;
  }
  return (constraint.negated ? "without the " : "with the ") + attribute + condition;
}

}  // namespace troupe
