// How jobs end, and that the outcome tells the truth.

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <csignal>

#include "node.hpp"
#include "runtime/shepherd/cgroups/own_cgroup.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::test {
namespace {

using namespace std::literals;
using boost::unit_test::precondition;
using shepherd::Cgroup;
using shepherd::CgroupVersion;

constexpr uint64_t mib = 1 << 20;
/// A job's peak includes the copy of its shepherd that becomes it.
#ifdef __SANITIZE_ADDRESS__
constexpr uint64_t idle_peak_mib = 128;
#else
constexpr uint64_t idle_peak_mib = 16;
#endif
const StopRequest cancel{.detail = "cancelled by ada"};

std::string hold_memory(const std::string& size) {
  return "dd if=/dev/zero of=/dev/null count=1 bs=" + size;
}

std::string own_freezer() {
  const auto memberships = shepherd::read_or_empty("/proc/self/cgroup");
  for (const auto line : shepherd::split(memberships, '\n')) {
    const auto fields = shepherd::split(line, ':');
    if (fields[1] == "freezer") return "/sys/fs/cgroup/freezer" + std::string{fields[2]};
  }
  return {};
}

/// In version 1, a frozen process does not even die of SIGKILL.
boost::test_tools::assertion_result with_freezer(boost::unit_test::test_unit_id) {
  return ::access(own_freezer().c_str(), W_OK) == 0;
}

BOOST_FIXTURE_TEST_SUITE(ending, Node)

BOOST_AUTO_TEST_CASE(a_job_passes_through_its_phases) {
  const auto step = launch(shell("echo $$ >pid; " + gate));
  const auto running = reaches(step, StepPhase::running);
  BOOST_TEST(running.process.value().pid == pids_in("pid")[0]);
  BOOST_TEST(running.process.value().node == "n2");
  scratch.write("go", "");
  const auto ended = reaches(step, StepPhase::ended);
  BOOST_TEST(ended.outcome.value().state == JobState::succeeded);
  BOOST_TEST((ended.started_at.value() <= ended.ended_at.value()));
  BOOST_TEST(phases_reported(step) == (std::vector{StepPhase::running, StepPhase::ended}));
}

BOOST_AUTO_TEST_CASE(status_and_signal_stay_apart) {
  const auto exited = run(shell("exit 3"));
  BOOST_TEST(exited.state == JobState::failed);
  BOOST_TEST(exited.detail == "exited with status 3");
  BOOST_TEST((exited.exit_status == 3 && !exited.signal && !exited.node_at_fault));
  const auto killed = run(shell("kill -SEGV 0"));
  BOOST_TEST(killed.detail == "killed by SIGSEGV");
  BOOST_TEST((killed.signal == SIGSEGV && !killed.exit_status));
}

BOOST_AUTO_TEST_CASE(a_stopped_job_that_exits_0_has_not_succeeded) {
  const auto step = launch(shell("trap 'exit 0' TERM; echo $$ >pid; kill -STOP $$; " + gate));
  const auto stat = "/proc/" + std::to_string(pids_in("pid")[0]) + "/stat";
  BOOST_REQUIRE(eventually([&] { return read_file(stat).find(") T ") != std::string::npos; }));
  send(launcher::Tell{step, cancel});
  const auto ended = outcome(step);
  BOOST_TEST(ended.state == JobState::cancelled);
  BOOST_TEST(ended.detail == cancel.detail);
  BOOST_TEST(ended.exit_status.value() == 0);
}

BOOST_AUTO_TEST_CASE(a_job_that_ignores_term_is_killed_after_the_timeout) {
  auto spec = shell("trap '' TERM; echo $$ >pid; " + gate);
  spec.kill_timeout = 300ms;
  const auto step = launch(spec);
  pids_in("pid");
  const auto asked = std::chrono::steady_clock::now();
  send(launcher::Tell{step, cancel});
  BOOST_TEST(reaches(step, StepPhase::killing).stop.value().detail == cancel.detail);
  BOOST_TEST(outcome(step).signal.value() == SIGKILL);
  BOOST_TEST((std::chrono::steady_clock::now() - asked >= spec.kill_timeout));
}

BOOST_AUTO_TEST_CASE(a_stop_reaches_processes_in_other_sessions) {
  scratch.write("child", "trap 'touch go; exit' TERM; echo $$ >pid; " + gate);
  const auto step = launch(shell("setsid sh child & trap '' TERM; echo $$ >up; " + gate));
  pids_in("pid");
  pids_in("up");
  send(launcher::Tell{step, cancel});
  BOOST_TEST(outcome(step).exit_status.value() == 0);
}

BOOST_AUTO_TEST_CASE(after_a_stop_children_outlive_their_script_until_they_are_done) {
  scratch.write("child", "trap 'sleep 0.3; echo saved; exit' TERM; echo $$ >pid; " + gate);
  const auto step = launch(shell("sh child; true"));
  pids_in("pid");
  send(launcher::Tell{step, cancel});
  BOOST_TEST(outcome(step).signal.value() == SIGTERM);
  BOOST_TEST(kept(step, OutputStream::out) == "saved\n");
}

BOOST_AUTO_TEST_CASE(a_child_that_outlives_its_script_is_killed_at_the_timeout_or_when_forgotten) {
  scratch.write("child", "trap '' TERM; echo $$ $PPID >$1; " + gate);
  auto spec = shell("sh child first; true");
  spec.kill_timeout = 300ms;
  const auto step = launch(spec);
  const auto child = pids_in("first")[0];
  const auto asked = std::chrono::steady_clock::now();
  send(launcher::Tell{step, cancel});
  BOOST_TEST(outcome(step).state == JobState::cancelled);
  BOOST_TEST((std::chrono::steady_clock::now() - asked >= spec.kill_timeout));
  BOOST_TEST(!is_alive(child));

  const auto patient = launch(shell("sh child second; true"));
  const auto pids = pids_in("second");
  send(launcher::Tell{patient, cancel});
  BOOST_REQUIRE(eventually([&] { return !is_alive(pids[1]); }));
  send(launcher::Forget{patient});
  BOOST_TEST(eventually([&] { return !is_alive(pids[0]); }));
}

BOOST_AUTO_TEST_CASE(the_time_limit_ends_a_job) {
  auto spec = shell(gate);
  spec.spec.policies.time_limit = 200ms;
  const auto report = reaches(launch(spec), StepPhase::ended);
  BOOST_TEST(report.outcome.value().state == JobState::timed_out);
  BOOST_TEST(report.outcome.value().detail == "reached its time limit of 200ms");
  BOOST_TEST(report.stop.value().state == JobState::timed_out);
}

BOOST_AUTO_TEST_CASE(a_new_limit_moves_the_warning_and_the_end) {
  auto spec = shell("trap 'echo $$ >warned' USR1; echo $$ >pid; " + gate);
  spec.spec.policies.time_limit = 10h;
  spec.spec.policies.warning = {.signal = SIGUSR1, .before = 1h, .target = SignalTarget::leader};
  const auto step = launch(spec);
  pids_in("pid");
  send(launcher::Tell{step, NewLimit{1h + 1ms}});
  pids_in("warned");
  BOOST_TEST(inspect(step).phase == StepPhase::running);
  send(launcher::Tell{step, NewLimit{1ms}});
  BOOST_TEST(outcome(step).detail == "reached its time limit of 1ms");
}

BOOST_AUTO_TEST_CASE(a_signal_reaches_only_its_target) {
  const auto step = launch(shell("sleep 600 & echo $! >pid; wait $!; echo $? >status; " + gate));
  pids_in("pid");
  send(launcher::Tell{step, command::Signal{SIGUSR2, SignalTarget::children}});
  BOOST_TEST(pids_in("status")[0] == 128 + SIGUSR2);
  send(launcher::Tell{step, command::Signal{SIGHUP, SignalTarget::leader}});
  BOOST_TEST(outcome(step).detail == "killed by SIGHUP");
}

BOOST_AUTO_TEST_CASE(no_descendant_outlives_its_job) {
  const auto check = [&](const std::string& file) {
    const auto ended = run(shell("(setsid env -i sleep 600 & echo $! >" + file + ")"));
    BOOST_TEST(ended.state == JobState::succeeded);
    BOOST_TEST(!is_alive(pids_in(file)[0]));
  };
  check("with-cgroups");
  start_launcher_without_cgroups();
  BOOST_TEST(survey().warnings.at(0).starts_with("cgroups are not available"));
  check("without");
}

BOOST_AUTO_TEST_CASE(usage_counts_the_children) {
  const auto usage = reaches(launch(shell(hold_memory("64M") + "; true")), StepPhase::ended).usage;
  BOOST_TEST((usage.cpu > 1ms));
  BOOST_TEST(usage.peak_memory_bytes >= 60 * mib);
  BOOST_TEST(reaches(launch(shell("true")), StepPhase::ended).usage.peak_memory_bytes <
             idle_peak_mib * mib);
}

BOOST_AUTO_TEST_CASE(the_peak_adds_up_processes_and_leaves_out_files,
                     *precondition(with_memory_limits)) {
  const auto peak_of = [&](const std::string& line) {
    return reaches(launch(shell(line)), StepPhase::ended).usage.peak_memory_bytes / mib;
  };
  // Each holds its block until all have one, and then for some samples.
  scratch.write("four",
                "for i in 1 2 3 4; do dd if=/dev/zero bs=60M count=1 | { head -c 1 >full$i; "
                "until [ $(cat full? | wc -c) = 4 ]; do sleep 0.02; done; sleep 1; } & done; "
                "wait; rm full?; ");
  const auto alone = peak_of("sh four");
  BOOST_TEST((alone >= 230 && alone < 270), alone);
  // Files in tmpfs do take memory.
  struct statfs disk {};
  if (::statfs(scratch.path().c_str(), &disk) != 0 || disk.f_type == TMPFS_MAGIC) return;
  const auto before_a_file = peak_of("sh four; head -c 250M /dev/zero >big");
  BOOST_TEST((before_a_file >= 230 && before_a_file < 270), before_a_file);
  BOOST_TEST(peak_of("head -c 200M /dev/zero >other; rm other") < idle_peak_mib);
}

BOOST_AUTO_TEST_CASE(a_child_killed_for_memory_fails_the_job, *precondition(with_memory_limits)) {
  auto spec = shell(hold_memory("200M") + "; exit 0");
  spec.shares[0].resources.memory_bytes = 32 * mib;
  const auto report = reaches(launch(spec), StepPhase::ended);
  BOOST_TEST(report.outcome.value().state == JobState::out_of_memory);
  BOOST_TEST(report.outcome.value().detail == "exceeded its memory limit of 32M");
  BOOST_TEST(report.outcome.value().exit_status.value() == 0);
  BOOST_TEST(report.usage.peak_memory_bytes >= 31 * mib);

  auto next = shell("true");
  next.shares = spec.shares;
  BOOST_TEST(run(next).state == JobState::succeeded);
}

BOOST_AUTO_TEST_CASE(a_process_that_will_not_die_is_named, *precondition(with_freezer)) {
  const auto step = launch(shell("sleep 600 & echo $! >pid; " + gate));
  const auto pid = std::to_string(pids_in("pid")[0]);
  BOOST_REQUIRE(eventually([&] { return read_file("/proc/" + pid + "/comm") == "sleep\n"; }));
  const auto freezer = Cgroup{CgroupVersion::v1, own_freezer()}.child(shepherd::random_name());
  freezer.create();
  const std::shared_ptr<void> thaw{nullptr, [&](auto) { freezer.set("freezer.state", "THAWED"); }};
  BOOST_REQUIRE(freezer.set("cgroup.procs", pid) && freezer.set("freezer.state", "FROZEN"));
  BOOST_REQUIRE(eventually([&] { return freezer.get("freezer.state") == "FROZEN\n"; }));
  scratch.write("go", "");

  const std::vector named{"process " + pid + " (sleep) of job 1"};
  BOOST_TEST(outcome(step).state == JobState::succeeded);
  BOOST_TEST(stuck() == named);
  send(launcher::Forget{step});
  start_launcher();
  BOOST_TEST(survey().steps.empty());
  survey();
  BOOST_TEST(stuck() == named);
  freezer.set("freezer.state", "THAWED");
  BOOST_TEST(eventually([&] { return stuck().empty(); }));
  freezer.remove();
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(cgroups)

BOOST_AUTO_TEST_CASE(the_own_cgroup_is_located) {
  const auto v1 = "40 36 0:36 / /cg/memory rw shared:9 - cgroup cgroup rw,memory\n"s;
  const auto v2 = "46 36 0:42 /pod /cg/unified rw - cgroup2 cgroup2 rw\n"s;
  const auto path = [](const std::string& mounts, const std::string& memberships) {
    return shepherd::locate_cgroup(mounts, memberships).value_or(Cgroup{}).path;
  };
  BOOST_TEST(path(v2 + v1, "4:memory:/a:b\n0::/pod\n") == "/cg/memory/a:b");
  BOOST_TEST(path(v1, "4:memory:/\n") == "/cg/memory");
  BOOST_TEST(path(v2, "3:cpu:/x\n0::/pod/a\n") == "/cg/unified/a");
  BOOST_TEST(path(v2, "0::/pod2\n") == "");
  BOOST_TEST(path("", "0::/\n") == "");
}

BOOST_AUTO_TEST_CASE(version_2_has_its_own_file_names) {
  const Scratch files;
  files.write("memory.max", "");
  files.write("memory.swap.max", "");
  files.write("memory.peak", "4096\n");
  files.write("memory.events", "oom 7\noom_kill 2\noom_group_kill 0\n");
  files.write("memory.stat",
              "anon 5\nanon_thp 4\nshmem 2\nfile 99\ninactive_file 30\nactive_file 12\n");
  const Cgroup cgroup{CgroupVersion::v2, files.path()};
  cgroup.limit_memory(mib);
  BOOST_TEST(files.read("memory.max") == "1048576");
  BOOST_TEST(files.read("memory.swap.max") == "0");
  BOOST_TEST(cgroup.peak_bytes() == 4096U);
  BOOST_TEST(cgroup.oom_kills() == 2U);
  BOOST_TEST(cgroup.memory_use().held_bytes == 7U);
  BOOST_TEST(cgroup.memory_use().cache_bytes == 42U);
  std::filesystem::remove(files / "memory.peak");
  files.write("memory.current", "512\n");
  BOOST_TEST(cgroup.peak_bytes() == 512U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
