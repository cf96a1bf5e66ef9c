// The hooks that run as a job's user.

#include <unistd.h>

#include <csignal>

#include "node.hpp"
#include "runtime/shepherd/step/prolog_answer.hpp"
#include "tests/support/property.hpp"

namespace troupe::test {
namespace {

using namespace std::literals;
using boost::unit_test::precondition;
using shepherd::PrologAnswer;

struct HookedNode : Node {
  std::string hook(const std::string& name, const std::string& body) {
    if (body.empty()) return {};
    auto path = scratch.write(name + std::to_string(++written), "#!/bin/sh\n" + body + '\n');
    std::filesystem::permissions(path, std::filesystem::perms{0755});
    return path;
  }

  LaunchSpec hooked(const std::string& prolog, const std::string& line, const std::string& epilog) {
    auto spec = shell(line);
    spec.task_prolog = hook("prolog", prolog);
    spec.task_epilog = hook("epilog", epilog);
    spec.hook_timeout = 10min;
    return spec;
  }

  void check_not_launched(const LaunchSpec& spec, const std::string& detail, bool node_at_fault) {
    const auto ended = run(spec);
    BOOST_TEST(ended.state == JobState::launch_failed);
    BOOST_TEST(ended.detail.starts_with(detail), ended.detail);
    BOOST_TEST(ended.node_at_fault == node_at_fault);
    BOOST_TEST((!ended.exit_status && !ended.signal));
    BOOST_TEST(!std::filesystem::exists(scratch / "ran"));
  }

  int written = 0;
};

const std::string tell_outcome =
    "echo $TROUPE_JOB_STATE $TROUPE_JOB_EXIT_CODE $SLURM_JOB_EXIT_CODE2 $A >told; ";

BOOST_FIXTURE_TEST_SUITE(task_hooks, HookedNode)

BOOST_AUTO_TEST_CASE(the_prolog_exports_unsets_and_prints) {
  const auto spec = hooked(
      "echo \"export A=job $TROUPE_JOB_ID=\"; echo unset HOSTNAME; echo print hello; echo noise; "
      "echo export B; echo unset TROUPE_STEP_MARK; sleep 600 & echo $! >pid",
      "echo $A ${HOSTNAME-unset} ${TROUPE_STEP_MARK%@*} ${TROUPE_HOOK-none}; " + gate, "");
  launch(spec);
  reaches(spec.step, StepPhase::running);
  BOOST_TEST(!is_alive(pids_in("pid")[0]));
  scratch.write("go", "");
  BOOST_TEST(output_of(spec) == "hello\njob 1= unset 1.1.0 none\n");
  BOOST_TEST(
      kept(spec.step, OutputStream::err).starts_with("troupe: the task prolog's line `export B`"));
}

BOOST_AUTO_TEST_CASE(a_failing_prolog_does_not_blame_the_node) {
  check_not_launched(hooked("echo export KEY=secret; echo print no quota; echo sorry >&2; exit 3",
                            "touch ran", "touch ran"),
                     "the task prolog exited with status 3: no quota | sorry", false);
  auto hung = hooked(gate, "touch ran", "");
  hung.hook_timeout = 100ms;
  check_not_launched(hung, "the task prolog did not end within 100ms", false);
  check_not_launched(hooked("head -c 2000000 /dev/zero", "touch ran", ""),
                     "the task prolog printed more than 1M", false);
  auto bloated = hooked("true", "touch ran", "");
  bloated.spec.labels["env.HUGE"].assign(200'000, 'x');
  check_not_launched(bloated, "the task prolog was not started: cannot run ", false);
}

BOOST_AUTO_TEST_CASE(a_prolog_that_cannot_be_executed_blames_the_node) {
  auto spec = hooked("", "touch ran", "");
  spec.task_prolog = "/no/prolog";
  check_not_launched(
      spec, "the task prolog was not started: cannot run /no/prolog: No such file or directory",
      true);
}

BOOST_AUTO_TEST_CASE(a_prolog_that_kills_its_parent_leaves_the_node_working) {
  check_not_launched(hooked("echo $$ >pid; echo oops; kill -9 $PPID; " + gate, "touch ran", ""),
                     "the task prolog lost its parent process, which was killed by SIGKILL: oops",
                     true);
  BOOST_TEST(!is_alive(pids_in("pid")[0]));
  check_not_launched(hooked("kill -9 0", "touch ran", ""), "the task prolog was killed by SIGKILL",
                     false);
  BOOST_TEST(output_of(hooked("true", "echo fine", "true")) == "fine\n");
}

BOOST_AUTO_TEST_CASE(a_shepherd_that_dies_during_the_prolog_has_run_nothing) {
  check_not_launched(hooked("kill -9 $(cut -d' ' -f4 /proc/$PPID/stat); " + gate, "touch ran", ""),
                     "during the task prolog, its shepherd was killed by SIGKILL", true);
}

BOOST_AUTO_TEST_CASE(the_prolog_uses_no_time_limit_and_can_be_cancelled) {
  auto spec = hooked("sleep 0.2; echo $$ >pid; " + gate, "touch ran", "");
  spec.spec.policies.time_limit = 1ms;
  launch(spec);
  const auto pid = pids_in("pid")[0];
  BOOST_TEST(inspect(spec.step).phase == StepPhase::launching);
  send(launcher::Tell{spec.step, StopRequest{}});
  BOOST_TEST(outcome(spec.step).state == JobState::cancelled);
  BOOST_TEST((!is_alive(pid) && !std::filesystem::exists(scratch / "ran")));
}

BOOST_AUTO_TEST_CASE(a_signal_sent_during_the_prolog_reaches_the_program) {
  const auto step = launch(hooked("echo $$ >pid; " + gate, "exec sleep 600", ""));
  pids_in("pid");
  send(launcher::Tell{step, command::Signal{SIGHUP, SignalTarget::all}});
  survey();
  scratch.write("go", "");
  BOOST_TEST(outcome(step).detail == "killed by SIGHUP");
}

BOOST_AUTO_TEST_CASE(the_epilog_sees_the_outcome_and_cannot_change_it) {
  const auto passed = run(hooked("echo export A=a", "true", tell_outcome + "echo full; exit 1"));
  BOOST_TEST(passed.state == JobState::succeeded);
  BOOST_TEST(passed.detail == "exited with status 0; the task epilog exited with status 1: full");
  BOOST_TEST(scratch.read("told") == "succeeded 0 0:0 a\n");

  auto late = hooked("", gate, tell_outcome);
  late.spec.policies.time_limit = 50ms;
  BOOST_TEST(run(late).detail == "reached its time limit of 50ms");
  BOOST_TEST(scratch.read("told") == "timed_out 143 0:15\n");

  auto hung = hooked("", "exit 4", gate);
  hung.hook_timeout = 100ms;
  const auto failed = run(hung);
  BOOST_TEST(exit_code(failed) == 4);
  BOOST_TEST(failed.detail.ends_with("the task epilog did not end within 100ms and was killed"));
}

BOOST_AUTO_TEST_CASE(neither_a_stop_nor_a_dead_shepherd_changes_a_held_outcome) {
  auto spec = hooked("", "true", "echo $$ >first; " + gate);
  spec.kill_timeout = 50ms;
  launch(spec);
  pids_in("first");
  send(launcher::Tell{spec.step, StopRequest{}});
  BOOST_TEST(outcome(spec.step).state == JobState::succeeded);

  const auto step = launch(hooked("", "echo $PPID >shepherd", "echo $$ >second; " + gate));
  const auto epilog = pids_in("second")[0];
  kill_process(pids_in("shepherd")[0]);
  BOOST_TEST(outcome(step).state == JobState::succeeded);
  BOOST_TEST(outcome(step).detail.ends_with("task epilog, its shepherd was killed by SIGKILL"));
  BOOST_TEST(!is_alive(epilog));
}

BOOST_AUTO_TEST_CASE(the_epilog_also_follows_a_forgotten_step) {
  const auto step = launch(hooked("", "echo $$ >pid; " + gate, tell_outcome));
  pids_in("pid");
  send(launcher::Forget{step});
  BOOST_TEST(eventually([&] { return scratch.read("told") == "lost 137 0:9\n"; }));
}

BOOST_AUTO_TEST_CASE(a_launch_waits_until_a_forgotten_run_of_the_same_number_has_gone) {
  const auto step = launch(hooked("", "echo $$ >pid; " + gate, gate));
  pids_in("pid");
  reaches(step, StepPhase::running);
  send(launcher::Forget{step});
  auto again = shell("echo ran >>runs");
  again.step = step;
  launch(again);
  send(launcher::Tell{step, StopRequest{}});
  BOOST_TEST(outcome(step).state == JobState::cancelled);

  launch(again);
  BOOST_TEST(inspect(step).phase == StepPhase::launching);
  scratch.write("go", "");
  BOOST_TEST(outcome(step).state == JobState::succeeded);
  BOOST_TEST(scratch.read("runs") == "ran\n");
}

BOOST_AUTO_TEST_CASE(hooks_run_as_the_user_in_the_jobs_cgroup, *precondition(as_root)) {
  const auto note = "echo >/dev/stderr && (id -u; cat /proc/self/cgroup) >"s;
  auto spec = hooked(note + "before", note + "during", note + "after");
  spec.owner = nobody;
  BOOST_TEST(run(spec).detail == "exited with status 0");
  BOOST_TEST(scratch.read("during").starts_with("65534\n"));
  BOOST_TEST(scratch.read("before") == scratch.read("during"));
  BOOST_TEST(scratch.read("after") == scratch.read("during"));

  auto exposed = hooked("touch ran", "touch ran", "");
  BOOST_REQUIRE(::chown(exposed.task_prolog.c_str(), nobody.uid, 0) == 0);
  check_not_launched(exposed, "the task prolog was not started: another user could replace", true);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(a_prologs_lines_give_only_valid_names) {
  BOOST_TEST(PrologAnswer::parse("export  A = b").changes.at("A").value() == " b");
  check_property([](const std::string& exported, const std::string& unset) {
    const auto answer = PrologAnswer::parse("export " + exported + "\nunset " + unset);
    RC_ASSERT(!answer.changes.empty() || !answer.complaints.empty());
    for (const auto& change : answer.changes) {
      RC_ASSERT(!change.first.empty());
      RC_ASSERT(change.first.find_first_of("= \n\0"s) == std::string::npos);
    }
  });
}

}  // namespace
}  // namespace troupe::test
