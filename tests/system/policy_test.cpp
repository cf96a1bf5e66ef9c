// A site's scheduling policy, on a real daemon.

#include "protocol/records/time.hpp"
#include "runtime/posix/wall_clock.hpp"
#include "tests/site/cluster.hpp"

namespace troupe::test {
namespace {

/// One node of four CPUs, under a policy.
struct PolicySite : Site {
  void write_policy(const std::string& policy) const {
    folder.write("cluster.toml", "[timeouts]\nkill = '100ms'\n" + policy);
  }

  void up_with(const std::string& policy) {
    write_policy(policy);
    up();
  }

  void apply(const std::string& policy) const {
    write_policy(policy);
    ok({"config", "apply", "cluster.toml"});
  }

  std::string running(const std::string& script, const Words& options = {}) const {
    auto id = submit(script, options);
    await_state(id, "running");
    return id;
  }

  static std::string from_now(std::chrono::seconds offset) {
    return to_text(wall_clock() + offset);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(policy, PolicySite)

BOOST_AUTO_TEST_CASE(backfill_lets_a_short_job_pass_but_not_a_long_one) {
  up();
  running(gated, {"--cpus", "2", "--time", "1h"});
  const auto wide = submit("echo wide >>order", {"--cpus", "4", "--time", "1h"});
  const auto slow = submit("echo slow >>order", {"--cpus", "2", "--time", "2h"});
  expect_end(submit("echo quick >>order", {"--cpus", "2", "--time", "10m"}), "succeeded");
  const std::string expected = await_reason(wide, "resources")["expected_start"];
  BOOST_TEST(expected > from_now(std::chrono::minutes{55}));
  BOOST_TEST(expected < from_now(std::chrono::minutes{61}));
  CHECK_HOLDS(await_reason(slow, "priority")["detail"], "job " + wide);
  open_gate();
  expect_end(slow, "succeeded");
  BOOST_TEST(words_in("order") == "quick wide slow");
}

BOOST_AUTO_TEST_CASE(a_repeated_submission_is_not_refused_by_the_limit_that_it_fills) {
  up_with("[users.'*']\nmax_queued_jobs = 1");
  const auto first = submit("true", {"--hold", "--key", "once"});
  BOOST_TEST(submit("true", {"--hold", "--key", "once"}) == first);
  CHECK_HOLDS(refusal({"submit", "--", "true"}), "limited to 1 unfinished job, has 1");
}

BOOST_AUTO_TEST_CASE(an_update_moves_a_job_on_the_terms_of_a_submission) {
  up_with("[partitions.a]\ndefault = true\n[partitions.b]\nmax_time = '1h'\n[qos.q]");
  const auto id = submit("true", {"--hold"});
  CHECK_HOLDS(refusal({"update", id, "--partition", "c"}), "there is no partition 'c'");
  CHECK_HOLDS(refusal({"update", id, "--partition", "b", "--time", "2h"}), "at most 1h");
  ok({"update", id, "--partition", "b", "--qos", "q"});
  BOOST_TEST((job(id)["partition"] == "b" && job(id)["time_limit_s"] == 3600));
}

BOOST_AUTO_TEST_CASE(a_users_limit_is_named_and_raising_it_starts_the_job) {
  up_with("[users.'*']\nmax_cpus = 2\nmax_time = '3h'");
  const auto first = job(running(gated, {"--cpus", "2"}));
  BOOST_TEST(first["time_limit_s"] == 3 * 3600);
  const auto second = submit("true");
  const std::string user = first["user"];
  CHECK_HOLDS(await_reason(second, "limit")["detail"], "user " + user + " is limited to 2 CPUs");
  CHECK_HOLDS(refusal({"submit", "--cpus", "3", "--", "true"}), "2 CPUs");
  CHECK_HOLDS(refusal({"submit", "--time", "4h", "--", "true"}), "3h");
  apply("[users.'*']\nmax_cpus = 2\n[users.'" + user + "']\nmax_cpus = 'unlimited'");
  expect_end(second, "succeeded");
}

BOOST_AUTO_TEST_CASE(a_submission_over_max_queued_jobs_is_refused) {
  up_with("[users.'*']\nmax_queued_jobs = 3");
  const auto array = submit("true", {"--hold", "--array", "1-2"});
  CHECK_HOLDS(refusal({"submit", "--array", "1-2", "--", "true"}), "3 unfinished jobs");
  submit("true", {"--hold"});
  CHECK_HOLDS(refusal({"submit", "--", "true"}), "3 unfinished jobs");
  BOOST_TEST(json({"jobs", "--all"}).size() == 2U);
  ok({"cancel", array});
  expect_end(array, "cancelled");
  BOOST_TEST(eventually([&] { return troupe({"submit", "--", "true"}).code == 0; }));
}

BOOST_AUTO_TEST_CASE(a_preempted_job_has_its_grace_and_runs_again) {
  up_with("[qos]\nlow = {default = true, grace = '1h'}\nhigh = {preempts = ['low']}");
  const auto victim =
      running("trap 'sleep 0.5; echo saved >>runs; exit 0' TERM; " + gated, {"--cpus", "4"});
  await_pids();
  const auto urgent = submit("echo urgent >>runs; touch gate", {"--qos", "high", "--cpus", "4"});
  expect_end(urgent, "succeeded");
  const auto record = expect_end(victim, "succeeded");
  BOOST_TEST(words_in("runs") == "ran saved urgent ran");
  BOOST_TEST(record["qos"] == "low");
  BOOST_TEST(record["attempts"][0]["exit_code"] != 0);
  CHECK_HOLDS(record["attempts"][0]["detail"], "job " + urgent);
}

BOOST_AUTO_TEST_CASE(a_cancel_cuts_a_long_grace_short) {
  up_with("[qos]\nlow = {default = true, grace = '1h'}\nhigh = {preempts = ['low']}");
  const auto victim = running("trap '' TERM; " + gated, {"--cpus", "4"});
  await_pids();
  const auto urgent = submit("true", {"--qos", "high"});
  await_state(victim, "stopping");
  ok({"cancel", victim});
  expect_end(victim, "cancelled");
  expect_end(urgent, "succeeded");
}

BOOST_AUTO_TEST_CASE(only_jobs_that_end_before_maintenance_start) {
  up_with("[reservations.fans]\nduration = '2h'\nstart = " + from_now(std::chrono::hours{1}));
  const auto slow = submit("true", {"--time", "90m"});
  expect_end(submit("true", {"--time", "30m"}), "succeeded");
  const auto why = json({"why", slow});
  BOOST_TEST(why["state"] == "pending");
  CHECK_HOLDS(why["detail"], "fans");
  CHECK_HOLDS(refusal({"submit", "--reservation", "fans", "--", "true"}), "fans");
  apply("");
  expect_end(slow, "succeeded");
}

BOOST_AUTO_TEST_CASE(a_job_runs_in_its_reservation_and_its_hooks_know) {
  const auto hook =
      folder.write("hook", "#!/bin/sh\necho $TROUPE_JOB_ACCOUNT $TROUPE_JOB_RESERVATION >>" +
                               (folder / "seen").string());
  std::filesystem::permissions(hook, std::filesystem::perms::owner_all);
  const auto path = "'" + hook.string() + "'\n";
  up_with("[hooks]\nprolog = " + path + "job_ended = " + path +
          "[reservations.class]\naccounts = ['lab']\nduration = '2h'\nstart = " + from_now({}));
  const auto outsider = submit("true", {"--time", "1m"});
  expect_end(submit("true", {"--reservation", "class", "--account", "lab"}), "succeeded");
  BOOST_TEST(state_of(outsider) == "pending");
  BOOST_TEST(eventually([&] { return words_in("seen") == "lab class lab class"; }),
             words_in("seen"));
}

BOOST_AUTO_TEST_CASE(a_licence_is_counted) {
  up_with("[licenses]\ncad = 3");
  running(gated, {"--licenses", "cad:2"});
  expect_end(submit("true", {"--licenses", "cad"}), "succeeded");
  const auto second = submit("true", {"--licenses", "cad:2"});
  CHECK_HOLDS(await_reason(second, "resources")["detail"], "cad");
  CHECK_HOLDS(refusal({"submit", "--licenses", "cad:4", "--", "true"}), "cad");
  CHECK_HOLDS(refusal({"submit", "--licenses", "lint", "--", "true"}), "lint");
  open_gate();
  expect_end(second, "succeeded");
}

BOOST_AUTO_TEST_CASE(gpus_are_given_by_type_and_never_twice) {
  ok({"up", "--name", "n1", "--cpus", "8", "--gpus", "a100:2,v100:2", "--config", "cluster.toml"});
  BOOST_TEST(json({"nodes"})[0]["gpu_types"] == Json({"a100", "a100", "v100", "v100"}));
  const auto take_turns = [&](const std::string& gpus, const std::string& allowed) {
    return submit("i=$CUDA_VISIBLE_DEVICES; [[ $i == " + allowed +
                      " ]] && mkdir $i && sleep 0.05 && rmdir $i",
                  {"--gpus", gpus, "--array", "1-8"});
  };
  for (const auto& id :
       {take_turns("1", "[0-3]"), take_turns("V100:1", "[23]"), take_turns("a100:1", "[01]")}) {
    expect_end(id, "succeeded");
  }
  const auto pair = expect_end(submit("true", {"--gpus", "v100:2"}), "succeeded");
  BOOST_TEST(pair["attempts"][0]["gpus"]["n1"] == Json({2, 3}));
  CHECK_HOLDS(refusal({"submit", "--gpus", "h100:1", "--", "true"}), "h100");
}

BOOST_AUTO_TEST_CASE(the_cluster_file_gives_gpus_their_types) {
  write_policy("[[nodes]]\nnames = 'n1'\ngpus = 't4:1,l4:1'");
  ok({"up", "--name", "n1", "--gpus", "2", "--config", "cluster.toml"});
  BOOST_TEST(ok({"run", "--gpus", "l4:1", "--", "printenv", "CUDA_VISIBLE_DEVICES"}) == "1");
}

BOOST_AUTO_TEST_CASE(usage_is_counted_once_across_a_crash) {
  up_with("[accounts.lab]\n[accounts.ml]\nparent = 'lab'");
  const auto lab = [&] { return json({"usage", "--account", "lab"}).at(0); };
  const auto run_one = [&] {
    expect_end(submit("sleep 0.2", {"--account", "ml", "--cpus", "2"}), "succeeded");
  };
  run_one();
  BOOST_REQUIRE(eventually([&] { return lab()["attempts"] == 1 && lab()["running_jobs"] == 0; }));
  const double hours = lab()["cpu_hours"];
  BOOST_TEST(hours * 3600 > 0.3);
  kill_daemon();
  up();
  BOOST_REQUIRE(eventually([&] { return lab()["attempts"] == 1; }));
  BOOST_TEST(lab()["cpu_hours"].get<double>() == hours);
  run_one();
  BOOST_TEST(eventually([&] { return lab()["attempts"] == 2; }));
  CHECK_HOLDS(refusal({"submit", "--account", "physics", "--", "true"}), "physics");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
