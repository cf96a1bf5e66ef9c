#include "actors/job/sequel.hpp"
#include "actors/scheduling/digest.hpp"
#include "actors/scheduling/versions.hpp"
#include "books.hpp"

namespace troupe::test {
namespace {

bool holds_for(const std::string& own, Relation relation, const std::string& value) {
  return satisfies({.record{.facts{.attributes{{"it", own}}}}}, {"it", {value}, false, relation});
}

struct ThreeNodes : Books {
  ThreeNodes() {
    add_node("b");
    add_node("c");
  }

  /// Where so many jobs with this demand start, in their order.
  std::string sites_of(const Demand& demand, int jobs) {
    while (jobs-- > 0) submit({demand});
    std::string sites;
    for (const auto& [id, offer] : pass()) sites += offer.placements.at(0).shares.at(0).node;
    return sites;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(leanings, ThreeNodes)

BOOST_AUTO_TEST_CASE(constraints_compare_in_many_ways) {
  BOOST_TEST(holds_for("9", Relation::less, "10"));
  BOOST_TEST(!holds_for("r9", Relation::less, "r10"));
  BOOST_TEST(holds_for("eu-west-1", Relation::glob, "eu*t-*"));
  BOOST_TEST(!holds_for("ab", Relation::glob, "ab*b"));
  BOOST_TEST(holds_for("Rack7", Relation::regex, "(?i)^rack\\d$"));
  BOOST_TEST(!satisfies({}, {"it", {}, false, Relation::exists}));
  BOOST_TEST(fault_in(Constraint{"it", {"("}, false, Relation::regex}).has_value());
  BOOST_TEST(fault_in(Constraint{"it", {"=> 1"}, false, Relation::version}).has_value());
}

BOOST_AUTO_TEST_CASE(versions_are_ordered_by_their_parts) {
  BOOST_TEST(is_in_version_range("1.10.2", ">= 1.9, < 2", false).value());
  BOOST_TEST(is_in_version_range("v1.2.9", "~> 1.2.3", false).value());
  BOOST_TEST(!is_in_version_range("1.3", "~> 1.2.3", false).value());
  BOOST_TEST(!is_in_version_range("6.1.0-rc2", ">= 5", false).value());
  BOOST_TEST(is_in_version_range("6.1.0-rc2", ">= 5, < 6.1.0", true).value());
  BOOST_TEST(is_in_version_range("1.0.0-a.10", "> 1.0.0-a.9", true).value());
  BOOST_TEST(!is_in_version_range("none", ">= 1", true).has_value());
}

BOOST_AUTO_TEST_CASE(an_affinity_draws_but_does_not_bind) {
  auto demand = cpus(2);
  demand.affinities = {{{{"name", {"c"}}}, 50}, {{{"name", {"a"}}}, -50}};
  BOOST_TEST(sites_of(demand, 5) == "ccbba");
}

BOOST_AUTO_TEST_CASE(a_spread_counts_earlier_passes) {
  auto demand = cpus(1);
  demand.spreads = {{.circle = "x", .attribute = "name", .weight = 50}};
  BOOST_TEST(sites_of(demand, 2) == "ab");
  BOOST_TEST(sites_of(demand, 2) == "ca");
}

BOOST_AUTO_TEST_CASE(distinct_hosts_wait_for_one_another_and_say_so) {
  auto demand = cpus(1);
  demand.spreads = {{.circle = "x", .attribute = "name", .most_each = 1}};
  BOOST_TEST(sites_of(demand, 5) == "abc");
  BOOST_TEST(Reasons(*snapshot(), plan, now)
                 .of(4)
                 .value()
                 .detail.starts_with("it needs a node other than a or b or c"));
  BOOST_TEST(count_queued(*snapshot(), plan).at(0).jobs == 2);
  end(2);
  BOOST_TEST(sites_of(demand, 0) == "b");
}

BOOST_AUTO_TEST_CASE(retries_keep_their_pace_and_window) {
  const auto delays = [](const RetryPace& pace, Duration between) {
    Job job{.spec{.policies{.retries = 5, .retry_pace = std::make_shared<RetryPace>(pace)}}};
    std::string all;
    for (Instant at; job.retries_used < 6; at += between, ++job.retries_used) {
      job.attempts.push_back({.ended_at = at, .outcome = Outcome{JobState::failed}});
      const auto next = sequel(job, at, {});
      const auto* again = std::get_if<event::Requeued>(&next);
      all.append(again != nullptr ? to_text(*again->not_before - at) : "end") += ' ';
    }
    return all;
  };
  BOOST_TEST(delays({}, 1min) == "1s 2s 4s 8s 16s end ");
  BOOST_TEST(delays({Growth::fibonacci, 4s}, 1min) == "1s 1s 2s 3s 4s end ");
  BOOST_TEST(delays({Growth::constant, {}, 3min}, 1min) == "1s 1s 1s 1s 1s 1s ");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
