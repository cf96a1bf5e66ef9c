#include "protocol/records/range_set.hpp"

#include <set>

#include "tests/support/property.hpp"

namespace troupe::test {
namespace {

using Model = std::set<uint64_t>;

constexpr uint64_t universe = 80;

uint64_t below(uint64_t bound) {
  return *rc::gen::resize(100, rc::gen::inRange<uint64_t>(0, bound));
}

void check_same(const RangeSet& set, const Model& model) {
  RC_ASSERT(set.size() == model.size());
  for (uint64_t id = 0; id < universe; ++id) RC_ASSERT(set.contains(id) == model.contains(id));
  for (size_t i = 0; i < set.runs.size(); ++i) {
    RC_ASSERT(set.runs[i].begin < set.runs[i].end);
    if (i > 0) RC_ASSERT(set.runs[i - 1].end < set.runs[i].begin);
  }
}

std::pair<RangeSet, Model> random_set() {
  RangeSet set;
  Model model;
  for (auto steps = below(12); steps > 0; --steps) {
    const uint64_t begin = below(universe - 16);
    const RangeSet::Run run{begin, begin + below(16)};
    const bool adds = below(3) != 0;
    adds ? set.add(run) : set.remove(run);
    for (auto id = run.begin; id < run.end; ++id)
      adds ? void(model.insert(id)) : void(model.erase(id));
  }
  return {set, model};
}

BOOST_AUTO_TEST_SUITE(range_set)

BOOST_AUTO_TEST_CASE(behaves_as_a_plain_set) {
  check_property([] {
    auto [left, left_model] = random_set();
    const auto [right, right_model] = random_set();
    check_same(left, left_model);

    Model both;
    Model only_left;
    for (const auto id : left_model) (right_model.contains(id) ? both : only_left).insert(id);
    check_same(intersection(left, right), both);
    check_same(difference(left, right), only_left);

    left.add(right);
    left_model.insert(right_model.begin(), right_model.end());
    check_same(left, left_model);
    left.add(left);
    check_same(left, left_model);
    left.remove(left);
    check_same(left, {});
  });
}

// Quadratic work would take minutes here.
BOOST_AUTO_TEST_CASE(scattered_members_of_a_large_array_stay_cheap) {
  constexpr uint64_t count = 1'000'000;
  RangeSet even;
  for (uint64_t id = 0; id < count; id += 2) even.add(id);
  const RangeSet all{{{0, count}}};
  auto odd = difference(all, even);
  BOOST_TEST(odd.size() == count / 2);
  BOOST_TEST(difference(even, even).empty());
  odd.add(even);
  BOOST_CHECK(odd == all);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
