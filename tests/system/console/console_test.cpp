// The console in tmux, and the commands that show the same. The scenarios are in the shell files.

#include <unistd.h>

#include "tests/site/fleet.hpp"
#include "tests/site/scenario.hpp"
#include "tests/support/as_root.hpp"

namespace troupe::test::inside {

/// A controller without a node, and the nodes "a" and "b", whose homes are linked as "a" and "b".
struct TwoNodes : Fleet {
  TwoNodes() {
    for (const auto* name : {"a", "b"}) {
      std::filesystem::create_directory_symlink(add(name).home, folder / name);
    }
  }
};

boost::test_tools::assertion_result has_tmux(boost::unit_test::test_unit_id) {
  boost::test_tools::assertion_result result{std::filesystem::exists("/usr/bin/tmux")};
  result.message() << "tmux is not installed";
  return result;
}

using boost::unit_test::precondition;

#define IN_TMUX(name, Fixture, ...)                                                           \
  BOOST_FIXTURE_TEST_CASE(name, Fixture, *precondition(has_tmux) __VA_OPT__(*) __VA_ARGS__) { \
    play(*this, "console/console.sh", #name);                                                 \
  }

BOOST_AUTO_TEST_SUITE(console)
IN_TMUX(an_actor_is_found_opened_traced_and_crashed, Cluster)
IN_TMUX(jobs_show_why_and_their_output_and_acts_ask_first, Cluster)
IN_TMUX(it_survives_a_resize_and_a_restart_with_or_without_colour, Cluster)
IN_TMUX(a_frozen_node_holds_nothing_up_seen_from_another_node, TwoNodes)
IN_TMUX(another_user_sees_no_secret, Cluster, precondition(as_root))
BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(commands)

BOOST_FIXTURE_TEST_CASE(actors_are_sorted_filtered_and_listed_by_parent, Cluster) {
  for (int i = 0; i < 11; ++i) submit("true", {"--hold"});
  BOOST_TEST(json({"actors", "--parent", "/controller/jobs"}).size() == 11);
  BOOST_TEST(json({"actors", "--parent", "/"}).size() == 2);
  BOOST_TEST(json({"actors", "--match", "JOBS/1", "--controller"}).size() == 3);
  const auto busiest = json({"actors", "--sort", "processed", "--limit", "2"});
  BOOST_TEST_REQUIRE(busiest.size() == 2);
  BOOST_TEST(busiest[0]["processed"] >= busiest[1]["processed"]);
  BOOST_TEST(busiest[1]["processed"] >= 11);
  CHECK_HOLDS(refusal({"actors", "--sort", "size"}), "mailbox");
  CHECK_HOLDS(refusal({"actors", "--limit", "0"}), "--limit");

  BOOST_TEST(json({"actors", "--faulty"}).empty());
  ok({"actor", "crash", "/controller/jobs/2"});
  BOOST_TEST(eventually([&] { return json({"actors", "--faulty"}).size() == 1; }));
  BOOST_TEST(json({"actor", "show", "/controller/jobs/2"})["failures"][0]["was_drill"] == true);
}

BOOST_FIXTURE_TEST_CASE(a_trace_is_one_document_and_ends_with_its_actor, Cluster) {
  const auto own = json({"actor", "trace", "/controller/gateway", "--count", "2"});
  BOOST_TEST_REQUIRE(own.size() == 2);
  BOOST_TEST(own[1]["message"] == "Call");
  BOOST_TEST(own[1]["number"] == own[0]["number"].get<int>() + 1);
  BOOST_TEST(json({"actor", "trace", "/controller/power", "--for", "1ms"}).is_array());
  CHECK_HOLDS(refusal({"actor", "trace", "/nowhere"}), "no actor");
  play(*this, "console/console.sh", "a_trace_ends_with_its_actor");
}

BOOST_FIXTURE_TEST_CASE(metrics_and_evaluations_count_what_happened, Cluster) {
  expect_end(submit("true"), "succeeded");
  await_state(submit(gated, {"--cpus", "4"}), "running");
  await_reason(submit("true", {"--cpus", "3"}), "resources");
  submit("true", {"--hold"});
  const auto metrics = json({"metrics"});
  BOOST_TEST(metrics["submitted"] == 4);
  BOOST_TEST(metrics["jobs_ended"]["succeeded"] == 1);
  BOOST_TEST(metrics["start_latency"]["count"] == 2);
  CHECK_HOLDS(ok({"metrics"}), "1 pending (held), 1 pending (resources), 1 running");
  const auto passes = json({"evaluations"});
  BOOST_TEST(passes["evaluations"].back()["shapes_waiting"]["resources"] == 1);
  BOOST_TEST(passes["waiting"][0]["first"] == "3");
  CHECK_HOLDS(ok({"evaluations"}), "from 3: resources");
  CHECK_HOLDS(refusal({"console"}), "needs a terminal");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test::inside
