#include <algorithm>
#include <array>

#include "config/nomad/attributes.hpp"
#include "config/nomad/job/parts.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config::nomad {
namespace {

struct Operator {
  std::string_view name;
  Relation relation;
  bool negated = false;
  std::string_view mirrored;  ///< The same, with its sides swapped.
};

constexpr auto operators = std::to_array<Operator>({
    {"=", Relation::equals, false, "="},
    {"==", Relation::equals, false, "="},
    {"is", Relation::equals, false, "="},
    {"!=", Relation::equals, true, "!="},
    {"not", Relation::equals, true, "!="},
    {"<", Relation::less, false, ">"},
    {"<=", Relation::at_most, false, ">="},
    {">", Relation::greater, false, "<"},
    {">=", Relation::at_least, false, "<="},
    {"regexp", Relation::regex},
    {"version", Relation::version},
    {"semver", Relation::semver},
    {"is_set", Relation::exists},
    {"is_not_set", Relation::exists, true},
    {"set_contains", Relation::equals},
    {"set_contains_all", Relation::equals},
    {"set_contains_any", Relation::equals},
});

bool is_reference(std::string_view target) {
  return target.starts_with("${") && target.ends_with('}');
}

std::string attribute_in(const Fields& rule, std::string_view field, std::string_view target) {
  if (!is_reference(target)) return '=' + std::string{target};
  auto attribute = attribute_for(target.substr(2, target.size() - 3));
  if (attribute) return std::move(*attribute);
  rule.refuse(field, in_quotes(target) + " is nothing of a node's, like ${attr.…} or ${meta.…}");
}

/// All of them must hold.
std::vector<Constraint> conditions_of(Fields& rule) {
  auto left = rule.text("LTarget");
  auto right = rule.text("RTarget");
  const auto name = rule.text("Operand", "=");
  const auto* found = std::ranges::find(operators, name, &Operator::name);
  if (found == operators.end()) rule.refuse("Operand", "there is no operator " + in_quotes(name));
  if (is_reference(right) && !is_reference(left) && !found->mirrored.empty()) {
    std::swap(left, right);
    found = std::ranges::find(operators, found->mirrored, &Operator::name);
  }
  if (is_reference(right)) rule.refuse("RTarget", "Troupe compares an attribute only with a text");
  if (left.empty()) rule.refuse("LTarget", "name an attribute, like ${node.class}");

  Constraint condition{attribute_in(rule, "LTarget", left), {}, found->negated, found->relation};
  if (!name.starts_with("set_")) {
    if (found->relation != Relation::exists) condition.values = {right};
    return {condition};
  }
  std::vector<Constraint> each;
  for (const auto item : split(right, ",")) {
    condition.values.emplace_back(trim(item));
    each.push_back({condition.attribute, {condition.values.back()}});
  }
  return name == "set_contains_any" ? std::vector{condition} : each;
}

}  // namespace

void Siting::read_constraints(Fields& owner, const std::string& circle) {
  for (auto& rule : owner.list("Constraints")) {
    const auto name = rule.text("Operand", "=");
    if (name == "distinct_hosts") {
      rule.text("LTarget");
      if (rule.text("RTarget") != "false") {
        spreads.push_back({.circle = circle, .attribute = "name", .most_each = 1});
      }
    } else if (name == "distinct_property") {
      const auto most = parse_number<uint32_t>(rule.text("RTarget", "1")).value_or(0);
      if (most == 0) rule.refuse("RTarget", "expected how many may share a value, from 1 up");
      spreads.push_back({.circle = circle,
                         .attribute = attribute_in(rule, "LTarget", rule.text("LTarget")),
                         .most_each = most});
    } else {
      std::ranges::move(conditions_of(rule), std::back_inserter(constraints));
    }
    rule.warn_of_unread();
  }
}

void Siting::read_affinities(Fields& owner) {
  for (auto& rule : owner.list("Affinities")) {
    affinities.push_back(
        {conditions_of(rule), static_cast<int32_t>(rule.number("Weight", 50, -100, 100))});
    rule.warn_of_unread();
  }
}

void Siting::read_spreads(Fields& owner) {
  for (auto& rule : owner.list("Spreads")) {
    const auto attribute = rule.text("Attribute");
    if (attribute.empty()) rule.refuse("Attribute", "name an attribute, like ${node.datacenter}");
    Spread spread{.attribute = attribute_in(rule, "Attribute", attribute),
                  .weight = static_cast<int32_t>(rule.number("Weight", 50, 0, 100))};
    int64_t total = 0;
    for (auto& target : rule.list("SpreadTarget")) {
      const auto percent = target.number("Percent", 0, 0, 100);
      if ((total += percent) > 100) target.refuse("Percent", "the targets come to over 100");
      const auto value = target.text("Value");
      if (value != "*") spread.targets[value] = static_cast<uint32_t>(percent);
    }
    spreads.push_back(std::move(spread));
    rule.warn_of_unread();
  }
}

}  // namespace troupe::config::nomad
