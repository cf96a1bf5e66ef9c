// What survives the death of a launcher, of a shepherd and of the machine, and a full disk.

#include <sys/mount.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "node.hpp"
#include "runtime/shepherd/spool/step_file.hpp"

namespace troupe::test {
namespace {

using boost::unit_test::precondition;
using shepherd::StepFile;
namespace fs = std::filesystem;

const std::string gated = "echo $$ $PPID >pids; echo ran >>runs; " + gate;

void check_lost(const Outcome& outcome, const std::string& detail) {
  BOOST_TEST(outcome.state == JobState::lost);
  BOOST_TEST(outcome.detail == detail);
  BOOST_TEST(outcome.node_at_fault);
}

/// A small file system on which nothing may be executed.
struct SmallDisk {
  explicit SmallDisk(std::string folder) : path{std::move(folder)} {
    fs::create_directory(path);
    is_mounted = ::mount("tmpfs", path.c_str(), "tmpfs", MS_NOEXEC, "size=1m") == 0;
  }
  ~SmallDisk() { ::umount2(path.c_str(), MNT_DETACH); }

  std::string path;
  bool is_mounted;
};

boost::test_tools::assertion_result can_mount(boost::unit_test::test_unit_id) {
  const Scratch scratch;
  return SmallDisk{scratch / "disk"}.is_mounted;
}

BOOST_FIXTURE_TEST_SUITE(recovery, Node)

BOOST_AUTO_TEST_CASE(a_repeated_launch_runs_once) {
  const auto spec = shell(gated);
  launch(spec);
  launch(spec);
  reaches(spec.step, StepPhase::running);
  kill_launcher();
  start_launcher();
  launch(spec);
  scratch.write("go", "");
  BOOST_TEST(outcome(spec.step).state == JobState::succeeded);
  launch(spec);
  BOOST_TEST(inspect(spec.step).phase == StepPhase::ended);
  BOOST_TEST(scratch.read("runs") == "ran\n");
}

BOOST_AUTO_TEST_CASE(an_adopted_shepherd_takes_orders_and_reports) {
  const auto step = launch(shell("trap '' TERM; " + gated));
  pids_in("pids");
  const auto incarnation = survey().incarnation;
  kill_launcher();
  start_launcher();
  BOOST_TEST(survey().incarnation == incarnation);
  send(launcher::Tell{step, StopRequest{}});
  BOOST_TEST(reaches(step, StepPhase::killing).phase == StepPhase::killing);
  scratch.write("go", "");
  BOOST_TEST(outcome(step).state == JobState::cancelled);
  BOOST_TEST(Node{}.survey().incarnation != incarnation);
}

BOOST_AUTO_TEST_CASE(an_outcome_waits_for_the_next_launcher) {
  launch(shell(gated + "exit 5"));
  const auto shepherd = pids_in("pids")[1];
  launcher.reset();
  scratch.write("go", "");
  BOOST_REQUIRE(eventually([&] { return !is_alive(shepherd); }));
  start_launcher();
  BOOST_TEST(survey().steps.at(0).outcome.value().detail == "exited with status 5");
}

BOOST_AUTO_TEST_CASE(a_launcher_killed_in_a_burst_runs_no_step_twice) {
  std::vector<LaunchSpec> specs(100);
  for (auto& spec : specs) spec = shell("echo >>runs.$TROUPE_JOB_ID");
  for (const auto& spec : specs) launch(spec);
  BOOST_REQUIRE(eventually([&] { return fs::exists(scratch / "runs.1"); }));
  kill_launcher();
  start_launcher();
  for (const auto& spec : specs) launch(spec);
  for (const auto& spec : specs) {
    // A kill between the creation of a step's file and its first write makes the step lost.
    const bool succeeded = outcome(spec.step).state == JobState::succeeded;
    const auto runs = scratch.read("runs." + std::to_string(spec.step.attempt.job));
    BOOST_TEST(runs == (succeeded ? "\n" : ""));
  }
}

BOOST_AUTO_TEST_CASE(forgetting_kills_and_leaves_no_trace) {
  const auto step = launch(job({.script = "#!/bin/sh\ntrap '' TERM; " + gated}));
  const auto pid = pids_in("pids")[0];
  send(launcher::Forget{step});
  BOOST_TEST(inspect(step).phase == StepPhase::absent);
  BOOST_TEST(eventually([&] { return fs::is_empty(spool + "/steps"); }));
  BOOST_TEST(!is_alive(pid));
  BOOST_TEST(fs::is_empty(spool + "/scripts"));
  BOOST_TEST(survey().steps.empty());
  BOOST_TEST(phases_reported(step).back() == StepPhase::absent);
}

BOOST_AUTO_TEST_CASE(a_dead_shepherds_job_is_found_without_cgroups) {
  start_launcher_without_cgroups();
  const auto bystander = launch(shell(gate));
  // One can be known only by its session, the other only by its environment.
  const auto step = launch(
      shell("(env -i sleep 600 & echo $! >bare); (setsid sleep 600 & echo $! >apart); " + gated));
  kill_process(pids_in("pids")[1]);
  check_lost(outcome(step), "its shepherd was killed by SIGKILL");
  for (const auto* file : {"pids", "bare", "apart"}) BOOST_TEST(!is_alive(pids_in(file)[0]), file);
  scratch.write("go", "");
  BOOST_TEST(outcome(bystander).state == JobState::succeeded);
}

BOOST_AUTO_TEST_CASE(an_adopted_shepherds_death_is_noticed) {
  const auto step = launch(shell(gated));
  const auto pids = pids_in("pids");
  start_launcher();
  survey();
  kill_process(pids[1]);
  check_lost(outcome(step), "its shepherd vanished");
  BOOST_TEST(!is_alive(pids[0]));
}

BOOST_AUTO_TEST_CASE(a_cgroup_finds_all_and_is_removed, *precondition(with_memory_limits)) {
  const auto step = launch(shell("(setsid env -i sleep 600 & echo $! >hidden); " + gated));
  const auto shepherd = pids_in("pids")[1];
  const fs::path cgroup = StepFile::open(spool_file("steps", step)).claim()->cgroup->path;
  kill_launcher();
  kill_process(shepherd);
  start_launcher();
  check_lost(outcome(step), "its shepherd vanished");
  BOOST_TEST(!is_alive(pids_in("hidden")[0]));
  BOOST_TEST(eventually([&] { return !fs::exists(cgroup.parent_path()); }));
}

BOOST_AUTO_TEST_CASE(a_pid_that_names_another_process_is_not_signalled) {
  const auto bystander = launch(shell(gated));
  const auto session = pids_in("pids")[1];
  auto claim = StepFile::open(spool_file("steps", bystander)).claim().value();
  launcher.reset();
  // The file of a shepherd that had the same pid long ago.
  const StepId earlier{{77, 1}};
  claim.cgroup.reset();
  claim.session = session;
  StepFile::create(spool_file("steps", earlier), claim, 0)
      .write(shepherd::Status{.report = {earlier, StepPhase::running}, .written_at = 1});
  start_launcher();
  check_lost(outcome(earlier), "its shepherd vanished");
  send(launcher::Forget{earlier});
  scratch.write("go", "");
  BOOST_TEST(outcome(bystander).state == JobState::succeeded);
}

BOOST_AUTO_TEST_CASE(what_a_crash_leaves_in_the_spool_is_judged_with_care) {
  launcher.reset();
  const StepId rebooted{{1, 1}};
  const StepId emptied{{2, 1}};
  const StepId never_signed{{3, 1}};
  const auto this_boot = read_file("/proc/sys/kernel/random/boot_id", 36);
  StepFile::create(spool_file("steps", rebooted), {.boot_id = "an earlier boot"}, 0);
  std::ofstream{spool_file("steps", emptied)}.close();
  StepFile::create(spool_file("steps", never_signed), {.boot_id = this_boot}, 0);
  start_launcher();
  check_lost(outcome(rebooted), "its node was rebooted");
  check_lost(outcome(emptied), "its file in the spool is damaged");
  BOOST_TEST(inspect(never_signed).phase == StepPhase::absent);
}

BOOST_AUTO_TEST_CASE(a_shepherd_that_its_job_stops_still_enforces_the_limit) {
  auto spec = shell("kill -STOP $PPID; sleep 600");
  spec.spec.policies.time_limit = std::chrono::milliseconds{300};
  BOOST_TEST(run(spec).state == JobState::timed_out);
}

BOOST_AUTO_TEST_CASE(an_adopted_shepherd_that_is_stopped_goes_on) {
  const auto cancelled = launch(shell("echo $PPID >first; sleep 600"));
  const auto ending = launch(shell("echo $PPID >second; " + gate));
  const std::array shepherds{pids_in("first")[0], pids_in("second")[0]};
  start_launcher();
  survey();
  for (const pid_t pid : shepherds) ::kill(pid, SIGSTOP);
  send(launcher::Tell{cancelled, StopRequest{}});
  scratch.write("go", "");
  BOOST_TEST(outcome(cancelled).state == JobState::cancelled);
  BOOST_TEST(outcome(ending).state == JobState::succeeded);
}

BOOST_AUTO_TEST_CASE(a_stuck_predecessor_is_ended) {
  survey();
  const auto predecessor = std::move(launcher);
  ::kill(predecessor->pid(), SIGSTOP);
  start_launcher();
  BOOST_TEST(output_of(shell("echo served")) == "served\n");
  BOOST_TEST(eventually([&] { return !is_alive(predecessor->pid()); }));
}

BOOST_AUTO_TEST_CASE(a_full_disk_refuses_launches_and_loses_no_outcome, *precondition(can_mount)) {
  const SmallDisk disk{scratch / "disk"};
  spool = disk.path + "/spool";
  start_launcher();
  const auto step = launch(job({.script = "#!/bin/sh\n" + gated + "echo lost; exit 4"}));
  const auto shepherd = pids_in("pids")[1];
  scratch.write("disk/ballast", std::string(2 << 20, 'x'));

  const auto refused = run(shell("touch wrong"));
  BOOST_TEST(refused.state == JobState::launch_failed);
  BOOST_TEST(refused.node_at_fault);
  BOOST_TEST(refused.detail.ends_with("No space left on device"));

  launcher.reset();
  scratch.write("go", "");
  BOOST_REQUIRE(eventually([&] { return !is_alive(shepherd); }));
  start_launcher();
  BOOST_TEST(outcome(step).detail ==
             "exited with status 4; the node could not keep all of its output: its disk is full, "
             "or nearly");
  fs::remove(scratch / "disk/ballast");
  BOOST_TEST(output_of(shell("ls wrong 2>/dev/null; echo again")) == "again\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
