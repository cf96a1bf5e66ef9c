#include "config/job/features.hpp"

#include "config/diagnostic.hpp"
#include "config/scan.hpp"

namespace troupe::config {
namespace {

/// All must hold, each by any one of its values.
using Clauses = std::vector<Constraint>;

constexpr size_t longest_expression = 4096;
constexpr size_t most_clauses = 256;
constexpr int deepest_nesting = 8;

Clauses either(const Clauses& left, const Clauses& right) {
  if (left.size() * right.size() > most_clauses) throw InputError{"the features are too involved"};
  Clauses clauses;
  for (const auto& first : left) {
    for (const auto& second : right) {
      if (first.attribute != second.attribute || first.negated || second.negated) {
        throw InputError{
            "'|' can join only features, or values of one attribute, as in rack=r1|rack=r2"};
      }
      auto& values = clauses.emplace_back(first).values;
      values.insert(values.end(), second.values.begin(), second.values.end());
    }
  }
  return clauses;
}

class FeatureReader {
 public:
  explicit FeatureReader(std::string_view text) : text_{text}, rest_{text} {}

  Clauses read() {
    if (text_.size() > longest_expression) fail();
    auto clauses = expression(0);
    if (!rest_.empty()) fail();
    return clauses;
  }

 private:
  [[noreturn]] void fail() const {
    fail_expecting("features or attributes, such as ib&(a100|h100) or rack!=r1", text_);
  }

  bool accept(std::string_view symbol) {
    rest_ = trim(rest_);
    return skip(rest_, symbol);
  }

  Clauses expression(int depth) {
    if (depth > deepest_nesting) fail();
    auto clauses = operand(depth);
    while (true) {
      if (accept("|")) {
        clauses = either(clauses, operand(depth));
      } else if (accept("&") || accept(",")) {
        for (auto& clause : operand(depth)) clauses.push_back(std::move(clause));
      } else if (accept("*")) {
        throw InputError{"counts of nodes with a feature, as in " + in_quotes(text_) +
                         ", are not supported; every node of a job has the same constraint"};
      } else {
        return clauses;
      }
    }
  }

  Clauses operand(int depth) {
    if (const bool round = accept("("); round || accept("[")) {
      auto inner = expression(depth + 1);
      if (!accept(round ? ")" : "]")) fail();
      return inner;
    }
    auto name = word(":/");
    const bool negated = accept("!=");
    if (!negated && !accept("==") && !accept("=")) return {{"feature", {std::move(name)}}};
    return {{std::move(name), {word(":/=")}, negated}};
  }

  std::string word(std::string_view punctuation) {
    rest_ = trim(rest_);
    const auto found = take_while(rest_, [&](char c) {
      return is_plain_name({&c, 1}) || contains(punctuation, c);
    });
    if (found.empty()) fail();
    return std::string{found};
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

std::vector<Constraint> parse_features(std::string_view text) { return FeatureReader{text}.read(); }

}  // namespace troupe::config
