#include "cluster.hpp"

namespace troupe::test::healing {

using namespace std::chrono_literals;
using enum JobState;

struct Pair : Cluster {
  Pair() : Cluster{1, {"a", "b"}} {
    configure([](ClusterConfig& config) {
      config.hooks = {.prolog = "/prolog", .epilog = "/epilog", .job_ended = "/ended"};
    });
  }

  /// Like "a:lost b:succeeded".
  std::string history(JobId id) {
    outcome(id);
    std::string text;
    for (const auto& attempt : job(id).attempts) {
      text.append(text.empty() ? "" : " ").append(attempt.shares.front().node) += ':';
      text += name_of(attempt.outcome->state);
    }
    return text;
  }

  bool is_quarantined(const std::string& name) {
    return node(name).record.health == Health::quarantined;
  }
};

BOOST_FIXTURE_TEST_SUITE(healing, Pair)

BOOST_AUTO_TEST_CASE(a_failing_prolog_moves_jobs_then_quarantines_until_a_probe_passes) {
  site.faults["prolog a"] = "disk on fire";
  for (int round = 0; round < 3; ++round) {
    BOOST_TEST(!is_quarantined("a"));
    BOOST_TEST(history(submit({.policies{.requeue = false}})) == "a:launch_failed b:succeeded");
  }
  run_for(1h);
  restart();
  run_for(1min);
  BOOST_TEST(node("a").detail.ends_with("disk on fire"));
  BOOST_TEST(site.count("prolog", "a", 0) > 5);
  BOOST_TEST(history(submit({})) == "b:succeeded");
  site.faults.clear();
  BOOST_TEST(run_until([&] { return node("a").schedulable; }));
  BOOST_TEST(history(submit({})) == "a:succeeded");
}

BOOST_AUTO_TEST_CASE(a_jobs_own_failures_never_blame_the_node) {
  BOOST_TEST(outcome(submit({.status = 1, .array = ArraySpec{{{1, 40}}}})) == failed);
  BOOST_TEST(!is_quarantined("a"));
}

BOOST_AUTO_TEST_CASE(a_failing_epilog_blames_the_node_and_not_the_job) {
  site.faults["epilog a"] = "cannot unmount";
  for (int round = 0; round < 3; ++round) BOOST_TEST(history(submit({})) == "a:succeeded");
  BOOST_TEST(is_quarantined("a"));
}

BOOST_AUTO_TEST_CASE(a_hung_prolog_can_be_cancelled_and_is_followed_by_the_epilog) {
  site.faults["prolog a"] = "hangs";
  const auto id = submit({});
  run_for(2min);
  BOOST_TEST(job(id).attempts.size() == 1);
  act(id, command::Cancel{});
  BOOST_TEST(job(id).state == cancelled);
  run_for(1s);
  BOOST_TEST(site.count("kill", "a") == 1);
  BOOST_TEST(site.count("epilog", "a", id) == 1);
}

BOOST_AUTO_TEST_CASE(a_cancel_does_not_wait_for_a_hung_epilog) {
  site.faults = {{"epilog a", "hangs"}, {"epilog b", "hangs"}};
  const auto id = submit({.nodes = 2});
  run_for(10s);
  act(id, command::Cancel{});
  run_for(1s);
  BOOST_TEST(job(id).state == cancelled);
}

BOOST_AUTO_TEST_CASE(a_job_that_restarts_in_its_prolog_still_moves_at_no_cost) {
  site.faults["prolog a"] = "hangs";
  const auto id = submit({.policies{.requeue = false}});
  run_for(10s);
  halt("a");
  run_for(0s);
  restart();
  BOOST_TEST(history(id) == "a:launch_failed b:succeeded");
}

BOOST_AUTO_TEST_CASE(a_probe_that_a_restart_cuts_off_is_repeated_at_once) {
  site.faults["prolog a"] = "disk on fire";
  for (int round = 0; round < 3; ++round) outcome(submit({}));
  site.faults["prolog a"] = "hangs";
  BOOST_TEST(run_until([&] { return site.count("prolog", "a", 0) == 1; }));
  site.faults.clear();
  crash(at::launcher("a").path);
  run_for(5s);
  BOOST_TEST(node("a").schedulable);
}

BOOST_AUTO_TEST_CASE(a_second_nodes_successes_break_its_run_of_failures) {
  for (int round = 0; round < 4; ++round) {
    site.faults["prolog b"] = "hiccup";
    const auto id = submit({.nodes = 2});
    run_for(50ms);
    site.faults.clear();
    BOOST_TEST(history(id) == "a:launch_failed a:succeeded");
  }
  BOOST_TEST(!is_quarantined("b"));
}

BOOST_AUTO_TEST_CASE(only_a_node_that_is_away_can_be_removed) {
  BOOST_TEST(std::holds_alternative<Refusal>(command("b", node_command::Remove{})));
  halt("b");
  run_for(1s);
  command("b", node_command::Remove{});
  BOOST_TEST(nodes().size() == 1);
  restart();
  BOOST_TEST(nodes().size() == 1);
}

BOOST_AUTO_TEST_CASE(a_failing_health_check_keeps_a_node_out_until_it_passes) {
  site.faults["health_check a"] = "no scratch";
  configure([](ClusterConfig& config) { config.hooks.health_check = "/check"; });
  restart();
  BOOST_TEST(history(submit({})) == "b:succeeded");
  BOOST_TEST(node("a").detail.ends_with("no scratch"));
  site.faults.clear();
  run_for(31s);
  BOOST_TEST(node("a").schedulable);
}

BOOST_AUTO_TEST_CASE(every_hook_of_a_lost_attempt_hears_that_it_was_lost) {
  const auto id = submit({.seconds = 20, .policies{.requeue = false}});
  BOOST_TEST(runs(id));
  halt("a");
  BOOST_TEST(outcome(id) == lost);
  boot("a");
  run_for(1min);
  BOOST_TEST(hosts["a"].spool.empty());
  BOOST_TEST(site.count("job_ended", "", id) == 1);
  for (const auto& run : site.runs) {
    if (run.program != "prolog") BOOST_TEST(run.about->outcome->state == lost);
  }
}

BOOST_AUTO_TEST_CASE(the_retry_of_a_leased_job_waits_out_the_lease_and_the_kill) {
  const auto id = submit({.seconds = 6000, .policies{.stop_after_disconnect = 20min}});
  BOOST_TEST(runs(id));
  configure([](ClusterConfig& config) { config.timeouts.kill = 1s, config.timeouts.lost = 15s; });
  halt("a");
  BOOST_TEST(run_until([&] { return job(id).attempts.size() == 2; }));
  BOOST_TEST((now() >= Instant{hosts["a"].contact + 20min + 30s}));
}

BOOST_AUTO_TEST_CASE(a_short_lease_quickens_the_heartbeats) {
  BOOST_TEST(runs(submit({.seconds = 60, .policies{.stop_after_disconnect = 1s}})));
  for (int round = 0; round < 20; ++round, run_for(700ms)) {
    BOOST_TEST((now() - Instant{hosts["a"].contact} < 500ms));
  }
}

BOOST_AUTO_TEST_CASE(a_job_on_two_nodes_ends_after_both_epilogs) {
  site.faults["epilog b"] = "hangs";
  const auto id = submit({.nodes = 2});
  run_for(1min);
  BOOST_TEST(job(id).state == stopping);
  BOOST_TEST(outcome(id) == succeeded);
  for (const auto* name : {"a", "b"}) {
    BOOST_TEST(site.count("prolog", name) == 1);
    BOOST_TEST(site.count("epilog", name) == 1);
  }
}

BOOST_AUTO_TEST_CASE(losing_one_node_ends_the_attempt_on_all) {
  const auto id = submit({.seconds = 6000, .nodes = 2, .policies{.requeue = false}});
  BOOST_TEST(runs(id));
  halt("b");
  BOOST_TEST(outcome(id) == lost);
  run_for(1s);
  BOOST_TEST(hosts["a"].spool.empty());
  BOOST_TEST(node("a").booked.millicpus == 0);
}

BOOST_AUTO_TEST_CASE(a_drain_lasts_across_restarts_and_evicts_at_its_deadline) {
  const auto id = submit({.seconds = 6000});
  BOOST_TEST(runs(id));
  command("a", node_command::Drain{"new disk", 10min});
  restart();
  run_for(9min);
  BOOST_TEST((node("a").record.intent == Intent::draining));
  run_for(2min);
  BOOST_TEST((node("a").record.intent == Intent::drained));
  BOOST_TEST(history(id) == "a:lost b:succeeded");
  command("a", node_command::Resume{});
  BOOST_TEST(history(submit({})) == "a:succeeded");
}

BOOST_AUTO_TEST_CASE(weights_and_partitions_apply_live) {
  configure([](ClusterConfig& config) { config.nodes = {{.names{"a"}, .weight = 5}}; });
  BOOST_TEST(history(submit({})) == "b:succeeded");
  configure([](ClusterConfig& config) { config.partitions["big"] = {false, {}, true}; });
  const auto id = submit({.policies{.partition = "big"}});
  BOOST_TEST(*why(id)->reason == WaitReason::no_usable_node);
  configure([](ClusterConfig& config) { config.partitions["big"].nodes = {"a"}; });
  BOOST_TEST(history(id) == "a:succeeded");
  BOOST_TEST(node("b").config_hash == context.config.welcome().config_hash);
}

BOOST_AUTO_TEST_CASE(a_failing_end_hook_is_tried_a_few_times_and_a_hung_one_survives_a_restart) {
  site.faults["job_ended "] = "no database";
  const auto first = submit({});
  run_for(1min);
  BOOST_TEST(site.count("job_ended", "", first) == 3);
  site.faults["job_ended "] = "hangs";
  const auto second = submit({});
  run_for(1min);
  site.faults.clear();
  restart();
  run_for(1min);
  restart();
  run_for(1min);
  BOOST_TEST(site.count("job_ended", "", first) == 3);
  BOOST_TEST(site.count("job_ended", "", second) == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test::healing
