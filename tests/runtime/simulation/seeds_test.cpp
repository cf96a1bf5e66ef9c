#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "runtime/simulation/simulation.hpp"

namespace troupe::test {
namespace {

using simulation::simulate;

simulation::Report expect_promises_kept(uint64_t seed) {
  auto report = simulate(seed);
  if (report.violation) BOOST_ERROR("seed " << seed << ": " << verdict_text(*report.violation));
  return report;
}

std::string history_of(uint64_t seed) {
  std::string history;
  simulate(seed, [&](std::string_view line) { history.append(line).push_back('\n'); });
  return history;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(seeds)

BOOST_AUTO_TEST_CASE(a_fixed_set_keeps_the_promises) {
  constexpr uint64_t seeds = 16;
  uint64_t jobs = 0;
  uint64_t faults = 0;
  for (uint64_t seed = 1; seed <= seeds; ++seed) {
    const auto report = expect_promises_kept(seed);
    jobs += report.jobs;
    faults += report.faults;
  }
  BOOST_TEST(std::min(jobs, faults) > 10 * seeds);
}

BOOST_AUTO_TEST_CASE(those_that_once_failed_keep_them) {
  for (const uint64_t seed : {3, 62, 75, 398, 419, 606, 633, 805, 902, 1722, 1876, 2740})
    BOOST_TEST(expect_promises_kept(seed).faults > 0);
}

BOOST_AUTO_TEST_CASE(a_replaced_controller_does_harm_only_without_fencing) {
  for (uint64_t seed = 1; seed <= 300; ++seed) {
    const auto harm = simulate(seed, {}, simulation::Fencing::off).violation;
    if (!harm) continue;
    BOOST_TEST_MESSAGE("seed " << seed << " without fencing: " << verdict_text(*harm));
    BOOST_TEST(history_of(seed).find("has lost the lease") != std::string::npos);
    return void(expect_promises_kept(seed));
  }
  BOOST_ERROR("no seed misses the fencing");
}

BOOST_AUTO_TEST_CASE(a_seed_replays_exactly_whatever_ran_before) {
  const auto first = history_of(20);
  BOOST_TEST(first.find("at rest after") != std::string::npos);
  BOOST_TEST((history_of(21) != first));
  BOOST_TEST((history_of(20) == first));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
