#include "cluster.hpp"

namespace troupe::test::power {

using namespace std::chrono_literals;
using enum JobState;

/// Four nodes of four CPUs that come back from each boot with an empty disk.
struct Cloud : Cluster {
  explicit Cloud(uint64_t seed = 1) : Cluster{seed, {}} {
    site.switch_power = [this](PowerAction action, const std::string& name) {
      if (action == PowerAction::resume && boots) boot(name);
      if (action == PowerAction::suspend && suspends) vanish(name);
    };
    configure([](ClusterConfig& config) {
      config.nodes = {{.names{"c1", "c2", "c3", "c4"}, .cpus = 4, .power = "cloud"}};
      config.power["cloud"] = {"/resume", "/suspend", "/failed"};
    });
  }

  void vanish(const std::string& name) {
    halt(name);
    hosts[name].reboot();
  }
  void tune(const std::function<void(PowerPool&)>& change) {
    configure([&](ClusterConfig& config) { change(config.power["cloud"]); });
  }
  size_t count(Power power) {
    return std::ranges::count(nodes(), power, [](auto& status) { return status.record.power; });
  }
  bool becomes(const std::string& name, Power power) {
    return run_until([&] { return node(name).record.power == power; });
  }

  bool boots = true;
  bool suspends = true;
};

BOOST_FIXTURE_TEST_SUITE(power, Cloud)

BOOST_AUTO_TEST_CASE(as_many_boot_as_the_queue_needs_in_one_batch_and_rest_when_idle) {
  run_for(1h);
  BOOST_TEST(site.runs.empty());
  const auto array = submit({.seconds = 60, .cpus = 2, .array = ArraySpec{{{1, 5}}}});
  BOOST_TEST(*why(array)->reason == WaitReason::node_booting);
  BOOST_TEST(outcome(array) == succeeded);
  BOOST_TEST(site.runs.size() == 1);
  BOOST_TEST(site.count("resume", "c1,c2,c3") == 1);
  run_for(9min);
  BOOST_TEST(count(Power::on) == 3);
  run_for(4min);
  BOOST_TEST(count(Power::off) == 4);
  BOOST_TEST(node("c1").schedulable);
}

BOOST_AUTO_TEST_CASE(after_a_restart_none_boots_while_a_node_that_was_on_may_redial) {
  BOOST_TEST(outcome(submit({})) == succeeded);
  halt("c1");
  restart();
  const auto id = submit({});
  run_for(5s);
  boot("c1");
  BOOST_TEST(outcome(id) == succeeded);
  BOOST_TEST(site.runs.size() == 1);
}

BOOST_AUTO_TEST_CASE(a_throttle_limits_the_boots_too) {
  BOOST_TEST(outcome(submit({.cpus = 4, .array = ArraySpec{{{1, 8}}, 2}})) == succeeded);
  BOOST_TEST(count(Power::off) == 2);
}

BOOST_AUTO_TEST_CASE(boots_keep_to_the_rate_and_some_nodes_stay_warm) {
  tune([](PowerPool& pool) { pool.resume_rate = 2, pool.keep_warm = 1; });
  const auto wide = submit({.nodes = 4});
  run_for(20s);
  BOOST_TEST(count(Power::on) == 2);
  BOOST_TEST(outcome(wide) == succeeded);
  run_for(1h);
  BOOST_TEST(count(Power::on) == 1);
}

BOOST_AUTO_TEST_CASE(each_use_starts_the_idle_time_again) {
  for (int round = 0; round < 5; ++round, run_for(8min)) {
    BOOST_TEST(outcome(submit({.seconds = 0})) == succeeded);
  }
  BOOST_TEST(site.runs.size() == 1);
}

BOOST_AUTO_TEST_CASE(a_failed_boot_is_reported_cleaned_up_and_frees_the_job) {
  boots = false;
  const auto id = submit({});
  run_for(1min);
  BOOST_TEST(why(id)->deadline.has_value());
  boots = true;
  BOOST_TEST(outcome(id) == succeeded);
  BOOST_TEST(job(id).attempts.at(0).shares.at(0).node == "c2");
  run_for(1h);
  BOOST_TEST(site.count("resume_failed", "c1") == 1);
  BOOST_TEST(site.count("suspend", "c1") == 1);
  BOOST_TEST(outcome(submit({.nodes = 4})) == succeeded);
}

BOOST_AUTO_TEST_CASE(a_vanished_instance_ends_as_off_and_its_job_runs_again) {
  const auto id = submit({.seconds = 600});
  BOOST_TEST(runs(id));
  vanish("c1");
  BOOST_TEST(becomes("c1", Power::off));
  BOOST_TEST(node("c1").schedulable);
  BOOST_TEST(outcome(id) == succeeded);
  BOOST_TEST(job(id).attempts.at(0).outcome->state == lost);
}

BOOST_AUTO_TEST_CASE(a_lying_suspend_is_shown_and_tried_again_ever_later) {
  suspends = false;
  tune([](PowerPool& pool) { pool.idle = 1s, pool.suspend_timeout = 1s; });
  BOOST_TEST(outcome(submit({})) == succeeded);
  run_until([&] { return node("c1").record.power == Power::off || now() > Instant{30min}; });
  BOOST_TEST(node("c1").record.power != Power::off);
  BOOST_TEST(node("c1").record.facts.warnings.size() == 1);
  BOOST_TEST(site.count("suspend", "c1") > 3);
  BOOST_TEST(site.count("suspend", "c1") < 12);
  suspends = true;
  BOOST_TEST(becomes("c1", Power::off));
  BOOST_TEST(node("c1").record.facts.warnings.empty());
}

BOOST_AUTO_TEST_CASE(a_failed_suspend_of_a_silent_node_is_tried_again) {
  BOOST_TEST(outcome(submit({})) == succeeded);
  site.faults["suspend c1"] = "quota exceeded";
  vanish("c1");
  BOOST_TEST(run_until([&] { return site.count("suspend", "c1") == 3; }));
  BOOST_TEST(node("c1").record.facts.warnings.at(0).ends_with("quota exceeded"));
  BOOST_TEST(becomes("c1", Power::off));
  restart();
  BOOST_TEST(run_until([&] { return site.count("suspend", "c1") == 4; }));
}

BOOST_AUTO_TEST_CASE(a_program_that_dies_with_its_provider_is_run_again) {
  site.faults["resume c1"] = "hangs";
  const auto id = submit({});
  run_for(10s);
  site.faults.clear();
  crash(at::power_provider().path);
  run_for(10s);
  BOOST_TEST(job(id).state == succeeded);
}

BOOST_AUTO_TEST_CASE(a_new_idle_time_applies_to_nodes_that_are_idle_already) {
  BOOST_TEST(outcome(submit({})) == succeeded);
  run_for(1min);
  tune([](PowerPool& pool) { pool.idle = 30s; });
  run_for(1s);
  BOOST_TEST(site.count("suspend", "c1") == 1);
}

BOOST_AUTO_TEST_CASE(a_node_that_is_off_is_expected_back_with_its_new_size) {
  BOOST_TEST(outcome(submit({})) == succeeded);
  configure([](ClusterConfig& config) { config.nodes[0].cpus = 8; });
  const auto cpus = [&] { return node("c1").record.facts.capacity.millicpus / millis_per_cpu; };
  BOOST_TEST(cpus() == 4);
  BOOST_TEST(becomes("c1", Power::off));
  BOOST_TEST(cpus() == 8);
  // It comes back no larger, and is not booted in vain again.
  command("c1", node_command::PowerUp{});
  BOOST_TEST(becomes("c1", Power::on));
  BOOST_TEST(becomes("c1", Power::off));
  BOOST_TEST(cpus() == 4);
}

BOOST_AUTO_TEST_CASE(a_heartbeat_overrides_the_belief_that_a_node_is_off) {
  boot("c3");
  BOOST_TEST(becomes("c3", Power::on));
  BOOST_TEST(node("c3").record.facts.warnings.size() == 1);
  BOOST_TEST(outcome(submit({})) == succeeded);
  BOOST_TEST(site.runs.empty());
}

BOOST_AUTO_TEST_CASE(an_operators_power_down_waits_for_the_jobs) {
  command("c2", node_command::PowerUp{});
  BOOST_TEST(becomes("c2", Power::on));
  const auto id = submit({.seconds = 60});
  BOOST_TEST(runs(id));
  command("c2", node_command::PowerDown{});
  BOOST_TEST(becomes("c2", Power::shutting_down));
  BOOST_TEST(job(id).state == succeeded);
}

BOOST_AUTO_TEST_CASE(a_node_that_was_only_declared_goes_with_its_declaration) {
  BOOST_TEST(outcome(submit({})) == succeeded);
  configure([](ClusterConfig& config) { config.nodes.clear(); });
  BOOST_TEST(nodes().size() == 1);
  restart();
  BOOST_TEST(nodes().size() == 1);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(whatever_crashes_no_node_is_suspended_under_a_job) {
  for (uint64_t seed = 1; seed <= seeds_to_try(); ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      Cloud cloud{seed};
      cloud.tune([](PowerPool& pool) { pool.idle = 1s, pool.suspend_timeout = 1s; });
      std::vector<JobId> ids;
      while (ids.size() < 25) {
        const auto nodes = static_cast<uint32_t>(1 + cloud.random() % 3);
        ids.push_back(cloud.submit({.cpus = 3, .nodes = nodes}));
        cloud.run_for(cloud.random() % 3000 * 1ms);
        cloud.step(cloud.random() % 20);
        const auto actors = cloud.actors();
        cloud.crash(actors[cloud.random() % actors.size()].path);
      }
      for (const auto id : ids) {
        BOOST_TEST(cloud.outcome(id) == succeeded);
        for (const auto& attempt : cloud.job(id).attempts)
          BOOST_TEST(attempt.outcome->state != lost);
      }
      cloud.run_for(1h);
      BOOST_TEST(cloud.count(Power::off) == 4);
    }
  }
}

}  // namespace troupe::test::power
