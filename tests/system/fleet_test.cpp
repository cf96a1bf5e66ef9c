#include <csignal>

#include "tests/site/fleet.hpp"
#include "tests/support/as_root.hpp"

namespace troupe::test::fleet {

BOOST_FIXTURE_TEST_SUITE(many_nodes, Fleet)

BOOST_AUTO_TEST_CASE(a_paused_or_restarted_controller_blames_no_node) {
  add("a");
  const auto id = submit(gated, {"--no-requeue"});
  await_state(id, "running");
  ::kill(daemon_pid(), SIGSTOP);
  // The pause is the fault itself: it outlasts `lost`.
  std::this_thread::sleep_for(std::chrono::seconds{4});
  ::kill(daemon_pid(), SIGCONT);
  await_node("a", "schedulable", true);
  kill_daemon();
  open_gate();
  ok({"up"});
  BOOST_TEST(history(expect_end(id, "succeeded")) == "a:succeeded");
}

BOOST_AUTO_TEST_CASE(a_job_on_two_nodes_gets_both_or_neither_and_ends_with_either) {
  add("a");
  auto& second = add("b");
  const auto blocker = submit("sleep 600", {"--node", "b"});
  const auto wide =
      submit("echo $SLURM_JOB_NUM_NODES >width; " + gated, {"--nodes", "2", "--no-requeue"});
  await_reason(wide, "resources");
  BOOST_TEST(node("a")["booked"]["cpus"] == 0);
  ok({"cancel", blocker});
  const auto program = await_pids().front();
  BOOST_TEST(words_in("width") == "2");
  second.kill_daemon();
  CHECK_HOLDS(expect_end(wide, "lost")["detail"], "node b");
  BOOST_TEST(!is_alive(program));
}

BOOST_AUTO_TEST_CASE(any_nodes_socket_reaches_jobs_output_and_actors_elsewhere) {
  const auto& login = add("login", 0);
  add("a");
  const auto id = login.submit("echo from $TROUPE_NODE");
  login.expect_end(id, "succeeded");
  BOOST_TEST(login.ok({"logs", id}) == "from a");
  for (const auto* path :
       {"/agents/a/executors", "/controller/scheduler", "/agents/login/launcher"}) {
    login.ok({"actor", "crash", path});
    BOOST_TEST(eventually([&] {
      const auto shown = login.troupe({"actor", "show", path, "--json"});
      return shown.code == 0 && Json::parse(shown.out)["restarts"] == 1;
    }));
  }
  CHECK_HOLDS(login.refusal({"actors", "--node", "z"}), "no node 'z'");
  login.expect_end(login.submit("true"), "succeeded");
}

BOOST_AUTO_TEST_CASE(a_drain_says_why_and_evicts_at_its_deadline) {
  add("a");
  const auto id = submit("[ $TROUPE_NODE = b ] && exit; " + gated);
  await_file("pids");
  add("b");
  ok({"node", "drain", "a", "--reason", "new disk"});
  BOOST_TEST(node("a")["intent"] == "draining");
  CHECK_HOLDS(node("a")["detail"], "new disk");
  const auto pinned = submit("true", {"--node", "a"});
  await_reason(pinned, "no_usable_node");
  ok({"node", "drain", "a", "--deadline", "100ms"});
  BOOST_TEST(history(expect_end(id, "succeeded")) == "a:lost b:succeeded");
  await_node("a", "intent", "drained");
  ok({"node", "resume", "a"});
  expect_end(pinned, "succeeded");
}

BOOST_AUTO_TEST_CASE(a_configuration_applies_live_and_a_bad_one_changes_nothing) {
  add("a");
  add("b");
  configure(
      "[partitions.one]\nnodes = 'b'\nmax_time = '1h'\n[partitions.two]\nnodes = 'a'\n"
      "[[nodes]]\nnames = 'a'\nattributes = { rack = 'r2' }");
  const auto in_force = ok({"config", "show"});
  BOOST_CHECK_THROW(configure("[partitions.one]\nnods = 'a'"), std::runtime_error);
  kill_daemon();
  ok({"up"});
  BOOST_TEST(ok({"config", "show"}) == in_force);
  const auto record = expect_end(submit("true"), "succeeded");
  BOOST_TEST(history(record) == "b:succeeded");
  BOOST_TEST(record["time_limit_s"] == 3600);
  BOOST_TEST(history(expect_end(submit("true", {"--partition", "two", "--constraint", "rack=r2"}),
                                "succeeded")) == "a:succeeded");
  CHECK_HOLDS(refusal({"submit", "--constraint", "rack=r2", "--", "true"}), "partition one");
  CHECK_HOLDS(refusal({"submit", "--time", "2h", "--", "true"}), "at most 1h");
}

BOOST_AUTO_TEST_CASE(a_submit_hook_changes_or_refuses_a_job_but_not_its_owner) {
  add("a");
  configure("[hooks]\nsubmit = " + program("vet", R"(case $(cat) in
    *'"greedy"'*) echo ask for less >&2; exit 1 ;;
    *'"sly"'*) echo '{"uid": 4242}' ;;
    *) echo '{"name": "vetted"}' ;;
  esac)"));
  BOOST_TEST(expect_end(submit("true"), "succeeded")["name"] == "vetted");
  CHECK_HOLDS(refusal({"submit", "--name", "greedy", "--", "true"}), "ask for less");
  CHECK_HOLDS(refusal({"submit", "--name", "sly", "--", "true"}), "uid");
}

BOOST_AUTO_TEST_CASE(a_nodes_log_level_changes_live) {
  const auto& a = add("a");
  const auto launches_logged = [&] { return a.log().find("debug") != std::string::npos; };
  expect_end(submit("true"), "succeeded");
  BOOST_TEST(!launches_logged());
  ok({"node", "log-level", "a", "debug"});
  expect_end(submit("true"), "succeeded");
  BOOST_TEST(eventually(launches_logged));
}

BOOST_AUTO_TEST_CASE(a_user_runs_as_that_user_and_touches_nothing_of_others,
                     *boost::unit_test::precondition(as_root)) {
  const auto& a = add("a", 2);
  std::filesystem::permissions(a.folder.path(), std::filesystem::perms{0755});
  std::filesystem::copy(TROUPE_BIN_DIR "/troupe", a.folder / "client");
  const auto as_nobody = [&](const std::string& words) {
    return a.shell("setpriv --reuid 65534 --regid 65534 --clear-groups ./client " + words);
  };
  configure("[hooks]\nsubmit = " + program("vet", R"(echo '{"time_limit": "1h"}')"));
  const auto held = std::to_string(std::stoi(as_nobody("submit --hold -- true").out));
  CHECK_HOLDS(as_nobody("update " + held + " --time 2h").err, "submit hook");
  BOOST_TEST(as_nobody("update " + held + " --name mine").code == 0);
  BOOST_TEST(shell("scontrol hold " + held + " && squeue -ho %r").out == "JobHeldAdmin\n");
  CHECK_HOLDS(as_nobody("release " + held).err, "administrator");
  const auto later = std::to_string(std::stoi(as_nobody("submit --begin now+1hour -- true").out));
  BOOST_TEST(as_nobody("hold " + later).code == 0);
  BOOST_TEST(as_nobody("release " + later).code == 0);
  BOOST_TEST(shell("troupe hold " + later).code == 0);
  CHECK_HOLDS(as_nobody("release " + later).err, "administrator");
  BOOST_TEST(shell("troupe release " + later).code == 0);
  BOOST_TEST(as_nobody("run -- id -u").out == "65534\n");
  const auto started =
      std::to_string(std::stoi(as_nobody("submit --chdir / --output none -- sleep 600").out));
  await_state(started, "running");
  configure("");
  CHECK_HOLDS(as_nobody("update " + started + " --time 2h").err, "administrator");
  BOOST_TEST(as_nobody("update " + started + " --time 30m").code == 0);
  BOOST_TEST(as_nobody("cancel " + started).code == 0);
  expect_end(started, "cancelled");
  const auto id = submit("echo hush; " + gated);
  await_file("pids");
  BOOST_TEST(as_nobody("show --json " + id).out.find("hush") == std::string::npos);
  for (const auto& words :
       Words{"logs " + id, "cancel " + id, "node resume a", "node token", "config apply /dev/null",
             "actor crash /controller/jobs", "down"}) {
    const auto done = as_nobody(words);
    BOOST_TEST(done.code != 0, words);
    CHECK_HOLDS(done.err, words.ends_with(id) ? "belongs to" : "administrator");
  }
  open_gate();
  expect_end(id, "succeeded");
}

BOOST_AUTO_TEST_CASE(a_prolog_has_slurms_variables_and_commands) {
  add("a");
  configure("[hooks]\nprolog = " +
            program("prolog",
                    "echo $SLURM_JOB_COMMENT $SLURM_JOB_WORK_DIR $SLURM_ARRAY_TASK_MAX "
                    "$(squeue -h -j $SLURM_JOB_ID -o %j) >seen"));
  const auto id = submit("true", {"--name", "one", "--comment", "note", "--chdir", "/", "--output",
                                  "none", "--array", "7"});
  expect_end(id, "succeeded");
  BOOST_TEST(words_in("seen") == "note / 7 one");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test::fleet
