// Shepherds that go from one element of an array to the next.

#include <fcntl.h>

#include <csignal>

#include "node.hpp"
#include "runtime/shepherd/step/handover.hpp"
#include "runtime/shepherd/system/file_lock.hpp"

namespace troupe::test {
namespace {

using boost::unit_test::precondition;

struct Reusing : Node {
  LaunchSpec element(const std::string& lines) {
    auto spec = job({.script = "#!/bin/sh\n" + lines});
    spec.element = Membership{.array = 1, .index = 1, .count = 2};
    return spec;
  }

  pid_t shepherd_of(const StepId& step) const {
    return shepherd::StepFile::open(spool_file("steps", step)).claim().value().session.value();
  }

  /// Runs `first` and starts `second` until both have had the same shepherd, since on a busy
  /// machine one may be dismissed in between.
  StepId start_after(const std::string& first, const std::string& second,
                     const std::string& second_epilog = {}) {
    StepId later;
    BOOST_REQUIRE(eventually([&] {
      const auto earlier = launch(element(first));
      outcome(earlier);
      auto spec = element(second);
      spec.task_epilog = second_epilog;
      spec.hook_timeout = std::chrono::minutes{10};
      later = launch(spec);
      reaches(later, StepPhase::running);
      if (shepherd_of(earlier) == shepherd_of(later)) return true;
      send(launcher::Forget{later});
      return false;
    }));
    return later;
  }

  std::string output_after(const std::string& first, const std::string& second) {
    const auto step = start_after(first, second);
    const auto ended = outcome(step);
    BOOST_TEST(ended.state == JobState::succeeded, ended.detail);
    return kept(step, OutputStream::out);
  }
};

BOOST_FIXTURE_TEST_SUITE(reuse, Reusing)

BOOST_AUTO_TEST_CASE(a_spare_shepherd_leaves_soon_and_takes_its_script_file_along) {
  const auto step = start_after("exit 3", "exit 4");
  BOOST_TEST(outcome(step).detail == "exited with status 4");
  BOOST_TEST(eventually([&] { return !is_alive(shepherd_of(step)); }));
  BOOST_TEST(std::filesystem::is_empty(spool + "/scripts"));
}

BOOST_AUTO_TEST_CASE(a_launcher_that_ends_leaves_no_cgroup, *precondition(with_memory_limits)) {
  const auto step = start_after("true", "true");
  outcome(step);
  const auto claim = shepherd::StepFile::open(spool_file("steps", step)).claim().value();
  launcher.reset();
  BOOST_TEST(eventually([&] { return !is_alive(claim.session.value()); }));
  BOOST_TEST(!std::filesystem::exists(std::filesystem::path{claim.cgroup->path}.parent_path()));
}

BOOST_AUTO_TEST_CASE(usage_is_each_steps_own) {
  start_launcher_without_cgroups();
  // More than the copy of the shepherd that each job begins as, even under AddressSanitizer.
  const auto step = start_after("dd if=/dev/zero of=/dev/null bs=128M count=1", "true");
  auto before = step;
  --before.attempt.job;
  const auto earlier = reaches(before, StepPhase::ended).usage;
  const auto later = reaches(step, StepPhase::ended).usage;
  BOOST_TEST(earlier.peak_memory_bytes >= 128U << 20);
  BOOST_TEST(later.peak_memory_bytes < 128U << 20);
  BOOST_TEST((later.cpu < earlier.cpu));
}

BOOST_AUTO_TEST_CASE(what_a_job_does_to_its_script_does_not_reach_the_next) {
  const std::string script = "echo $(stat -c '%a %h %F' $0); tail -n1 $0 # the last line\n";
  for (const char* first :
       {"true", "seq 900 | sed 's/^/#/' >>$0", "chmod 777 $0", "rm $0", "ln -f $0 linked",
        "echo kept >target; ln -sf $PWD/target $0", "rm $0; mkfifo $0"}) {
    BOOST_TEST(output_after(first, script) == "700 1 regular file\n" + script, first);
  }
  BOOST_TEST(scratch.read("linked") == "#!/bin/sh\nln -f $0 linked");
  BOOST_TEST(scratch.read("target") == "kept\n");
}

BOOST_AUTO_TEST_CASE(no_descriptor_of_the_shepherd_reaches_a_job) {
  BOOST_TEST(output_after("true", "exec ls /proc/self/fd") == "0\n1\n2\n3\n");
}

BOOST_AUTO_TEST_CASE(a_signal_to_a_spare_harms_no_later_step) {
  for (const int signal : {SIGTERM, SIGKILL, SIGSTOP, SIGUSR1}) {
    const auto step = launch(element("true"));
    outcome(step);
    const auto spare = shepherd_of(step);
    if (const auto process = shepherd::find_process(spare)) shepherd::send_signal(*process, signal);
    if (signal == SIGKILL) BOOST_REQUIRE(eventually([&] { return !is_alive(spare); }));
    BOOST_TEST(output_of(element("echo next")) == "next\n", signal);
  }
}

BOOST_AUTO_TEST_CASE(only_a_sibling_gets_a_spare_or_its_script_file) {
  const auto first = launch(element(gate));
  reaches(first, StepPhase::running);
  // As a job step might, which outlasts the script.
  const Fd script{::open(spool_file("scripts", first).c_str(), O_RDONLY | O_CLOEXEC)};
  scratch.write("go", "");
  outcome(first);
  auto of_another_array = element(gate + "true");
  of_another_array.element->array = 2;
  for (const auto& spec : {of_another_array, job({.script = "#!/bin/sh\n" + gate + "true"})}) {
    BOOST_TEST(run(spec).state == JobState::succeeded);
    BOOST_TEST(shepherd_of(spec.step) != shepherd_of(first));
  }
  BOOST_TEST(read_all(script.get(), "the script") == "#!/bin/sh\n" + gate);
}

BOOST_AUTO_TEST_CASE(another_user_gets_another_shepherd, *precondition(as_root)) {
  const auto own = launch(element("true"));
  outcome(own);
  auto spec = element("true");
  spec.owner = nobody;
  BOOST_TEST(run(spec).state == JobState::succeeded);
  BOOST_TEST(shepherd_of(spec.step) != shepherd_of(own));
}

BOOST_AUTO_TEST_CASE(a_stopped_spare_does_not_outlast_its_launcher) {
  const auto step = launch(element("true"));
  outcome(step);
  const auto spare = shepherd::find_process(shepherd_of(step));
  ::kill(launcher->pid(), SIGSTOP);
  if (spare) shepherd::send_signal(*spare, SIGSTOP);
  kill_launcher();
  BOOST_TEST(eventually([&] { return !is_alive(shepherd_of(step)); }));
}

BOOST_AUTO_TEST_CASE(a_long_script_follows_a_short_one) {
  run(element("true"));
  BOOST_TEST(output_of(element('#' + std::string(1 << 20, 'x') + "\necho long")) == "long\n");
}

BOOST_AUTO_TEST_CASE(a_second_step_is_reported_adopted_and_stopped_like_a_first) {
  const auto step = start_after("true", gate);
  BOOST_TEST(inspect(step).phase == StepPhase::running);
  kill_launcher();
  start_launcher();
  send(launcher::Tell{step, StopRequest{}});
  BOOST_TEST(outcome(step).state == JobState::cancelled);
  BOOST_TEST(eventually([&] { return !is_alive(shepherd_of(step)); }));
}

BOOST_AUTO_TEST_CASE(a_short_steps_start_is_reported_before_its_task_epilog_ends) {
  const auto epilog =
      scratch.write("epilog", "#!/bin/sh\ncd " + scratch.path().string() + '\n' + gate);
  std::filesystem::permissions(epilog, std::filesystem::perms{0755});
  const auto step = start_after("true", "true", epilog);
  BOOST_TEST(inspect(step).phase == StepPhase::running);
  scratch.write("go", "");
  BOOST_TEST(outcome(step).state == JobState::succeeded);
}

BOOST_AUTO_TEST_CASE(a_shepherds_death_loses_only_its_present_step) {
  const auto step = start_after("true", gate);
  const auto pid = inspect(step).process.value().pid;
  kill_process(shepherd_of(step));
  BOOST_TEST(outcome(step).state == JobState::lost);
  BOOST_TEST(!is_alive(pid));
  auto before = step;
  --before.attempt.job;
  BOOST_TEST(inspect(before).outcome.value().state == JobState::succeeded);
}

BOOST_AUTO_TEST_CASE(a_step_on_its_way_to_a_shepherd_keeps_the_spool_from_the_next_launcher) {
  launcher.reset();
  const auto line = shepherd::LineEnds::open();
  {
    const shepherd::Spool held{spool};
    const auto file = shepherd::StepFile::create(scratch / "step", {}, 0);
    BOOST_REQUIRE(shepherd::hand_over(line.launcher, {.prolog_answer = "sent"}, file, held));
  }
  const Fd lock{::open((spool + "/lock").c_str(), O_RDWR | O_CLOEXEC)};
  BOOST_TEST(!shepherd::try_inheritable_lock(lock));
  shepherd::SignalQueue signals{SIGUSR2};
  auto taken = shepherd::await_handover(line.shepherd, signals).value();
  BOOST_TEST(taken.assignment.prolog_answer == "sent");
  BOOST_TEST(!shepherd::try_inheritable_lock(lock));
  taken.spool_lock.reset();
  BOOST_TEST(shepherd::try_inheritable_lock(lock));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
