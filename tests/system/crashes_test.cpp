// Processes and actors die; no job is lost, run twice or wrongly called a success.

#include <csignal>
#include <set>

#include "tests/site/cluster.hpp"

namespace troupe::test {
namespace {

/// Leaves a grandchild in a session of its own, whose pid is in the file "stray".
const std::string leaves_a_stray =
    "(setsid bash -c 'trap \"\" TERM; echo $$ >stray; exec sleep 100' &); "
    "until [ -s stray ]; do sleep 0.01; done; ";

/// Jobs in every kind of wait, each of which counts its runs.
struct BusyCluster : Cluster {
  std::string running = submit(gated, {"--cpus", "3"});
  std::string array = submit(
      "echo $TROUPE_ARRAY_INDEX >>elements; "
      "until [ -e gate ]; do sleep 0.02; done",
      {"--array", "1-3%1", "--time", "5m"});
  std::string queued = submit("echo ran >>queued", {"--cpus", "4"});
  std::string dependant = submit("echo ran >>dependant", {"--dependency", "afterok:" + running});

  BusyCluster() {
    await_state(running, "running");
    await_state(array + "_1", "running");
  }

  void expect_each_to_run_once() {
    open_gate();
    for (const auto& id : {running, array, queued, dependant}) expect_end(id, "succeeded");
    for (const auto* file : {"runs", "queued", "dependant"}) BOOST_TEST(words_in(file) == "ran");
    BOOST_TEST(words_in("elements") == "1 2 3");
    // It would wait for ever if a booking had leaked.
    expect_end(submit("true", {"--cpus", "4"}), "succeeded");
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(crashes)

BOOST_FIXTURE_TEST_CASE(jobs_outlive_the_daemon_and_are_adopted, BusyCluster) {
  kill_daemon();
  ok({"up"});
  ok({"down"});
  ok({"up"});
  BOOST_TEST(state_of(running) == "running");
  await_reason(queued, "resources");
  expect_each_to_run_once();
}

BOOST_FIXTURE_TEST_CASE(a_daemon_that_is_still_starting_shows_jobs_and_puts_off_submissions,
                        Cluster) {
  const auto held = submit("true", {"--hold"});
  // The next daemon is not ready until it has given up on this launcher.
  const pid_t launcher = json({"actors", "--kind", "launcher"}).at(0)["status"]["pid"];
  ::kill(launcher, SIGSTOP);
  kill_daemon();
  auto starting = start({"up"});
  BOOST_REQUIRE(eventually([&] { return troupe({"show", held}).code == 0; }));
  expect_end(submit("true"), "succeeded");
  BOOST_TEST(starting.finish().code == 0);
}

BOOST_FIXTURE_TEST_CASE(a_daemon_that_is_still_starting_is_not_up_for_scontrol, Cluster) {
  const pid_t launcher = json({"actors", "--kind", "launcher"}).at(0)["status"]["pid"];
  ::kill(launcher, SIGSTOP);
  kill_daemon();
  auto starting = start({"up"});
  BOOST_REQUIRE(eventually([&] { return shell("scontrol ping").code == 0; }));
  const auto report = troupe({"doctor"}).out;
  BOOST_TEST(report.find("is starting") == std::string::npos, report);
  BOOST_TEST(starting.finish().code == 0);
}

BOOST_FIXTURE_TEST_CASE(what_was_acknowledged_survives_and_no_id_is_reused, Cluster) {
  const auto ended = submit("exit 3");
  expect_end(ended, "failed");
  const auto keyed = submit("true", {"--hold", "--key", "nightly"});
  kill_daemon();
  ok({"up"});
  BOOST_TEST(job(ended)["exit_code"] == 3);
  await_reason(keyed, "held");
  BOOST_TEST(submit("true", {"--hold", "--key", "nightly"}) == keyed);
  BOOST_TEST(std::stoi(submit("true", {"--key", "another"})) > std::stoi(keyed));
}

BOOST_FIXTURE_TEST_CASE(an_array_runs_each_element_once_through_repeated_kills, Cluster) {
  const auto id =
      submit("echo $TROUPE_ARRAY_INDEX >>runs", {"--array", "1-300", "--output", "/dev/null"});
  for (const int progress : {20, 100, 200}) {
    BOOST_TEST_REQUIRE(
        eventually([&] { return std::ranges::count(folder.read("runs"), '\n') >= progress; }));
    kill_daemon();
    ok({"up"});
  }
  expect_end(id, "succeeded");
  BOOST_TEST(shell("sort -n runs | diff - <(seq 300)").out == "");
}

BOOST_FIXTURE_TEST_CASE(outcomes_and_limits_hold_while_the_daemon_is_dead, Cluster) {
  const auto fails = submit(gated + "exit 5");
  const auto late = submit("echo $$ >late; exec sleep 100", {"--time", "1s"});
  const std::array payloads{await_pids().front(), await_pids("late").front()};
  kill_daemon();
  open_gate();
  BOOST_TEST(eventually([&] { return std::ranges::none_of(payloads, is_alive); }));
  ok({"up"});
  BOOST_TEST(expect_end(fails, "failed")["exit_code"] == 5);
  expect_end(late, "timed_out");
  BOOST_TEST(words_in("runs") == "ran");
}

BOOST_FIXTURE_TEST_CASE(no_descendant_outlives_its_job_even_across_a_restart, Cluster) {
  const auto id = submit(leaves_a_stray + gated);
  const auto stray = await_pids("stray").front();
  kill_daemon();
  ok({"up"});
  BOOST_TEST(is_alive(stray));
  open_gate();
  expect_end(id, "succeeded");
  BOOST_TEST(!is_alive(stray));
}

BOOST_FIXTURE_TEST_CASE(a_dead_shepherd_loses_its_job_and_leaves_no_orphan, Cluster) {
  const auto id = submit(gated, {"--no-requeue"});
  const auto pids = await_pids();
  kill_and_await(pids.at(1));
  expect_end(id, "lost");
  BOOST_TEST(eventually([&] { return !is_alive(pids.front()); }));
}

BOOST_FIXTURE_TEST_CASE(a_job_whose_shepherd_died_unseen_runs_again, Cluster) {
  const auto id = submit("[ $TROUPE_ATTEMPT = 2 ] && exit; " + gated);
  const auto pids = await_pids();
  kill_daemon();
  kill_and_await(pids.at(1));
  ok({"up"});
  BOOST_TEST(expect_end(id, "succeeded")["attempts"][0]["state"] == "lost");
  BOOST_TEST(eventually([&] { return !is_alive(pids.front()); }));
}

BOOST_FIXTURE_TEST_CASE(a_dead_launcher_is_replaced, BusyCluster) {
  kill_and_await(json({"actors", "--kind", "launcher"}).at(0)["status"]["pid"]);
  expect_each_to_run_once();
}

BOOST_FIXTURE_TEST_CASE(a_paused_daemon_loses_no_job_and_no_node, Site) {
  folder.write("cluster.toml",
               "[timeouts]\nheartbeat = \"100ms\"\nunresponsive = \"500ms\"\nlost = \"1s\"\n");
  up();
  const auto id = submit(gated, {"--no-requeue"});
  // The pause lasts as long as this job, which is past the time for a node to be lost.
  const auto timer = submit("echo $$ >timer; exec sleep 1.5", {"--no-requeue"});
  const auto timer_pid = await_pids("timer").front();
  ::kill(daemon_pid(), SIGSTOP);
  auto meanwhile = start({"submit", "--", "true"});
  BOOST_TEST(eventually([&] { return !is_alive(timer_pid); }));
  ::kill(daemon_pid(), SIGCONT);
  BOOST_TEST(meanwhile.finish().code == 0);
  expect_end(timer, "succeeded");
  open_gate();
  expect_end(id, "succeeded");
  BOOST_TEST(json({"nodes"})[0]["liveness"] == "responding");
}

BOOST_AUTO_TEST_CASE(any_one_actor_can_crash) {
  const auto actors = BusyCluster{}.json({"actors"});
  std::set<std::string> kinds;
  for (const auto& actor : actors) {
    // An evaluation lasts too briefly to be aimed at.
    if (actor["kind"] == "evaluation") continue;
    kinds.insert(actor["kind"].get<std::string>());
    const std::string path = actor["path"];
    BOOST_TEST_CONTEXT(path) {
      BusyCluster cluster;
      cluster.troupe({"actor", "crash", path});  // The answer may die with the actor.
      BOOST_TEST(eventually(
          [&] {
            const auto shown = cluster.troupe({"actor", "show", path, "--json"});
            return shown.code == 0 && Json::parse(shown.out)["restarts"] > 0;
          },
          std::chrono::seconds{20}));
      cluster.expect_each_to_run_once();
    }
  }
  for (const auto* kind :
       {"supervisor", "store", "scheduler", "job", "node", "session", "executor", "launcher"}) {
    BOOST_TEST(kinds.contains(kind), "no actor of the kind " << kind);
  }
}

BOOST_FIXTURE_TEST_CASE(a_storm_of_pollers_stalls_no_job, Cluster) {
  const auto done = shell(R"(
    for i in {1..30}; do (until [ -e gate ]; do troupe jobs >/dev/null || touch refused; done) & done
    troupe run -- echo through; code=$?
    touch gate; wait; exit $code)");
  BOOST_TEST(done.out == "through\n", done.err);
  BOOST_TEST(!std::filesystem::exists(folder / "refused"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
