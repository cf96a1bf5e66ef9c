// The parts of the group executor that need no launcher.

#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"
#include "runtime/shepherd/group/lifecycle.hpp"
#include "runtime/shepherd/group/task_variables.hpp"
#include "runtime/shepherd/group/variable_file.hpp"
#include "runtime/shepherd/step/foreman_line.hpp"
#include "tests/support/property.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;
using shepherd::Lifecycle;

constexpr int failure_status = W_EXITCODE(1, 0);

/// A lifecycle on a clock of its own.
struct Rehearsal {
  explicit Rehearsal(std::vector<Task> all) : tasks{std::move(all)} {}

  void pass(shepherd::Clock::duration time) { lifecycle.set_time(now += time, {}); }

  /// Like "start a, signal b". Each start succeeds.
  std::string orders() {
    constexpr std::array deeds{"start ", "signal ", "kill "};
    std::vector<std::string> texts;
    while (const auto order = lifecycle.next_order()) {
      texts.push_back(deeds.at(static_cast<size_t>(order->deed)) + tasks[order->task].name);
      if (order->deed == Lifecycle::Deed::start) lifecycle.on_started(order->task);
    }
    return join(texts, ", ");
  }

  std::string after_end(size_t task, int wait_status = 0) {
    lifecycle.on_ended(task, wait_status);
    return orders();
  }

  std::string after(Duration time) {
    pass(time);
    return orders();
  }

  std::vector<Task> tasks;
  shepherd::Deadline now;
  Lifecycle lifecycle{tasks, now, {}};
};

Task planned(std::string name, TaskPlan plan = {}) {
  plan.kill_timeout = 5s;
  return {.name = std::move(name), .plan = std::move(plan)};
}

bool one_in(int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)) == 0; }
int below(int limit) { return *rc::gen::resize(100, rc::gen::inRange(0, limit)); }

std::vector<Task> any_group() {
  std::vector<Task> tasks(1 + below(5));
  for (size_t i = 0; i < tasks.size(); ++i) {
    tasks[i] = planned(std::to_string(i),
                       {.restart = {static_cast<uint32_t>(below(3)), 1h, 1s * below(3)},
                        .kill_delay = 1s * below(2),
                        .phase = i == 0 ? TaskPhase::main : static_cast<TaskPhase>(below(4)),
                        .is_leader = one_in(6)});
    auto& plan = *tasks[i].plan;
    plan.is_sidecar =
        (plan.phase == TaskPhase::before || plan.phase == TaskPhase::alongside) && one_in(2);
  }
  return tasks;
}

/// Plays the processes, and checks each order against what it has told the lifecycle.
struct RandomRun : Rehearsal {
  enum class Process { none, starting, running };
  struct Fate {
    Process process = Process::none;
    uint32_t starts = 0;
    bool has_run = false;
    bool is_signalled = false;
    std::optional<int> last_status;
  };

  using Rehearsal::Rehearsal;

  void check_start(size_t task) {
    const auto& plan = *tasks[task].plan;
    RC_ASSERT(fates[task].process == Process::none);
    RC_ASSERT(++fates[task].starts <= plan.restart.attempts + 1);
    RC_ASSERT(!is_stopped || plan.phase == TaskPhase::after);
    for (size_t other = 0; other < tasks.size(); ++other) {
      const auto& earlier = *tasks[other].plan;
      if (earlier.phase >= plan.phase) continue;
      if (plan.phase == TaskPhase::after) {
        RC_ASSERT(fates[other].process == Process::none);
      } else if (earlier.phase == TaskPhase::before && !earlier.is_sidecar) {
        RC_ASSERT(fates[other].last_status.value_or(-1) == 0);
      } else {
        RC_ASSERT(fates[other].has_run);
      }
    }
    fates[task].process = Process::starting;
  }

  void obey() {
    while (const auto order = lifecycle.next_order()) {
      auto& fate = fates[order->task];
      if (order->deed == Lifecycle::Deed::start) check_start(order->task);
      RC_ASSERT(fate.process != Process::none);
      if (order->deed != Lifecycle::Deed::signal) continue;
      RC_ASSERT(fate.process == Process::running && !fate.is_signalled);
      fate.is_signalled = true;
    }
    RC_ASSERT(lifecycle.next_deadline() > now);
    const bool is_idle =
        std::ranges::count(fates, Process::none, &Fate::process) == std::ssize(fates);
    RC_ASSERT(lifecycle.is_over() == (is_idle && lifecycle.next_deadline() == shepherd::never));
  }

  void let_something_happen() {
    const size_t task = below(static_cast<int>(tasks.size()));
    auto& fate = fates[task];
    if (one_in(30)) {
      is_stopped = true;
      lifecycle.stop();
    } else if (fate.process == Process::none || one_in(4)) {
      pass(1s);
    } else if (fate.process == Process::running) {
      fate.process = Process::none;
      lifecycle.on_ended(task, fate.last_status.emplace(one_in(3) ? failure_status : 0));
    } else if (one_in(10)) {
      fate.process = Process::none;
      lifecycle.on_start_failed(task, "no");
    } else {
      fate.process = Process::running;
      fate.has_run = true;
      lifecycle.on_started(task);
    }
  }

  std::vector<Fate> fates{tasks.size()};
  bool is_stopped = false;
};

std::string variables_in(std::string_view text) try {
  std::string all;
  for (const auto& [name, value] : shepherd::parse_variable_file(text)) {
    all.append(name).append("=").append(value).append("|");
  }
  return all;
} catch (const std::runtime_error& error) {
  return error.what();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(group_rules)

BOOST_AUTO_TEST_CASE(phases_follow_each_other) {
  Rehearsal run{{planned("init", {.phase = TaskPhase::before}),
                 planned("proxy", {.phase = TaskPhase::before, .is_sidecar = true}),
                 planned("main"), planned("greet", {.phase = TaskPhase::alongside}),
                 planned("sweep", {.phase = TaskPhase::after})}};
  BOOST_TEST(run.orders() == "start init, start proxy");
  BOOST_TEST(run.after_end(0) == "start main, start greet");
  BOOST_TEST(run.after_end(2) == "");
  BOOST_TEST(run.after_end(3) == "signal proxy");
  BOOST_TEST(run.after(5s) == "kill proxy");
  BOOST_TEST(run.after_end(1, SIGKILL) == "start sweep");
  BOOST_TEST(run.after_end(4) == "");
  BOOST_TEST(run.lifecycle.is_over());
  BOOST_TEST(name_of(run.lifecycle.outcome().state) == "succeeded");
}

BOOST_AUTO_TEST_CASE(the_leader_is_stopped_first_and_sidecars_last) {
  Rehearsal run{{planned("side", {.phase = TaskPhase::before, .is_sidecar = true}),
                 planned("other", {.kill_delay = 2s}), planned("lead", {.is_leader = true})}};
  run.orders();
  run.lifecycle.stop();
  BOOST_TEST(run.orders() == "signal lead");
  BOOST_TEST(run.after_end(2, SIGTERM) == "");
  BOOST_TEST(run.after(2s) == "signal other");
  BOOST_TEST(run.after_end(1, SIGTERM) == "signal side");
}

BOOST_AUTO_TEST_CASE(a_leaders_end_stops_the_others_without_failing_them) {
  Rehearsal run{{planned("other"), planned("lead", {.is_leader = true})}};
  run.orders();
  BOOST_TEST(run.after_end(1) == "signal other");
  run.after_end(0, SIGTERM);
  BOOST_TEST(name_of(run.lifecycle.outcome().state) == "succeeded");
}

BOOST_AUTO_TEST_CASE(restarts_are_counted_in_intervals) {
  for (const bool persists : {false, true}) {
    Rehearsal run{{planned("t", {.restart = {1, 60s, 10s, persists}})}};
    run.orders();
    BOOST_TEST(run.after_end(0, failure_status) == "");
    BOOST_TEST(run.after(10s) == "start t");
    run.pass(51s);
    run.after_end(0, failure_status);
    BOOST_TEST(run.after(10s) == "start t");
    run.after_end(0, failure_status);
    BOOST_TEST(run.lifecycle.is_over() == !persists);
    BOOST_TEST(run.after(49s) == "");
    BOOST_TEST(run.after(1s) == (persists ? "start t" : ""));
  }
}

BOOST_AUTO_TEST_CASE(a_sidecar_is_restarted_even_after_a_success) {
  Rehearsal run{
      {planned("main"),
       planned("side", {.restart = {1, 60s}, .phase = TaskPhase::alongside, .is_sidecar = true})}};
  run.orders();
  BOOST_TEST(run.after_end(1) == "start side");
  BOOST_TEST(run.after_end(1) == "signal main");
  BOOST_TEST(name_of(run.lifecycle.outcome().state) == "failed");
}

BOOST_AUTO_TEST_CASE(any_group_keeps_its_order_and_comes_to_an_honest_end) {
  check_property([] {
    RandomRun run{any_group()};
    for (run.obey(); !run.lifecycle.is_over(); run.obey()) run.let_something_happen();
    const auto reports = run.lifecycle.take_changes();
    RC_ASSERT(reports.size() == run.tasks.size());
    for (size_t i = 0; i < reports.size(); ++i) {
      RC_ASSERT(reports[i].state == TaskState::dead);
      RC_ASSERT(reports[i].events.size() <= limits::task_events);
      RC_ASSERT(run.tasks[i].plan->phase != TaskPhase::after || run.fates[i].starts > 0U);
      RC_ASSERT(!(reports[i].has_failed && run.fates[i].is_signalled));
    }
    const bool has_failure = std::ranges::any_of(reports, &TaskReport::has_failed);
    const bool has_succeeded = run.lifecycle.outcome().state == JobState::succeeded;
    RC_ASSERT(has_succeeded == (!has_failure && !run.is_stopped));
  });
}

BOOST_AUTO_TEST_CASE(variable_files_are_read_as_nomad_reads_them) {
  BOOST_TEST(variables_in("\xef\xbb\xbf# note\r\n\r\n export A = b c  # why\r\nB=\nC=x=y") ==
             "A=b c|B=|C=x=y|");
  BOOST_TEST(variables_in(R"(A='#\n '"\t\"\u00e9\ud83d\ude00 " )") == "A=#\\n \t\"é😀 |");
  BOOST_TEST(variables_in("A=1\n\nsecret") == "line 3: it is not NAME=value");
  BOOST_TEST(variables_in("A=\"open") == "line 1: a quote is not closed");
  BOOST_TEST(variables_in(R"(A="\q")") == "line 1: it has an unknown escape");
  BOOST_TEST(variables_in("a b=1") == "line 1: what stands before its = is no variable's name");
}

BOOST_AUTO_TEST_CASE(any_quoted_value_comes_back) {
  check_property([](const std::string& value) {
    std::string line = "V=\"";
    for (const char c : value) {
      if (c == '"' || c == '\\' || c == '\n') line += '\\';
      line += c == '\n' ? 'n' : c;
    }
    RC_ASSERT(variables_in(line + "\" # note") == "V=" + value + '|');
  });
}

BOOST_AUTO_TEST_CASE(interpolation_is_done_once_and_has_a_limit) {
  shepherd::TaskVariables variables{"A=${B}", {{"attr.x-y", "1"}, {"B", "b"}}};
  BOOST_TEST(variables.interpolated("${A}${${attr.x-y}}$B${}${B") == "${B}${1}$B${}${B");
  variables.set("BIG", std::string(limits::script_bytes, 'x'));
  BOOST_CHECK_THROW(variables.interpolated("${BIG}${BIG}"), std::runtime_error);
  BOOST_CHECK_THROW(variables.set("A=B", ""), std::runtime_error);
}

BOOST_AUTO_TEST_CASE(the_shepherd_believes_a_foreman_only_so_far) {
  shepherd::ForemanLine line;
  const auto end = line.open({planned("t")});
  const TaskReport wordy{
      .name = "t",
      .serial = UINT64_MAX,
      .events = std::vector<TaskEvent>(20, {.detail = std::string(200, '\x1b')})};
  shepherd::tell_shepherd(end.get(), {{wordy, {.name = "stranger"}},
                                      Outcome{.state = JobState::lost, .node_at_fault = true}});
  BOOST_TEST(write_all(end.get(), std::string(100, '\xff')));
  std::vector<TaskReport> reports;
  line.listen(reports);
  BOOST_REQUIRE(reports.size() == 1);
  BOOST_TEST(reports[0].serial == 1);
  BOOST_TEST(reports[0].events.size() == limits::task_events);
  BOOST_TEST(reports[0].events[0].detail.size() <= limits::task_detail_bytes);
  BOOST_TEST(reports[0].events[0].detail.starts_with("\\x1b"));
  BOOST_TEST(name_of(line.outcome().value().state) == "failed");
  BOOST_TEST(!line.outcome()->node_at_fault);
  BOOST_TEST(line.watch().fd == -1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
