// Jobs with the group executor, on a real launcher.

#include <sys/stat.h>

#include <climits>
#include <csignal>

#include "config/nomad/ids.hpp"
#include "node.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"
#include "runtime/shepherd/spool/group_folders.hpp"
#include "runtime/shepherd/spool/step_records.hpp"
#include "tests/support/small_disk.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;

Task task(std::string name, const std::string& line, TaskPlan plan = {}) {
  if (!line.empty()) plan.command = {"/bin/sh", "-c", line};
  if (plan.kill_signal == 0) plan.kill_signal = SIGTERM;
  if (plan.kill_timeout == 0s) plan.kill_timeout = 5min;
  return {.name = std::move(name), .plan = std::move(plan)};
}

TaskFile literal(std::string path, std::string text) {
  return {.path = std::move(path), .content = {{.text = std::move(text)}}};
}

std::string events_of(const TaskReport& report) {
  std::vector<std::string> names;
  names.reserve(report.events.size());
  for (const auto& event : report.events) names.emplace_back(name_of(event.kind));
  return join(names, " ");
}

struct GroupNode : Node {
  /// Its tasks find the scratch folder in $S.
  LaunchSpec group(std::vector<Task> tasks) {
    for (auto& each : tasks) each.plan->variables["S"] = scratch.path();
    auto spec = job({.tasks = std::move(tasks)});
    spec.spec.executor = group_executor;
    return spec;
  }

  StepReport last_report(const LaunchSpec& spec) { return reaches(launch(spec), StepPhase::ended); }

  Result<OutputChunk> ask(const LaunchSpec& spec, std::string path, FileAspect aspect) {
    return read({.step = spec.step, .owner = spec.owner, .in_folder{{std::move(path), aspect}}});
  }
  std::string bytes(const LaunchSpec& spec, std::string path) {
    return std::get<OutputChunk>(ask(spec, std::move(path), FileAspect::bytes)).bytes;
  }
  std::string listing(const LaunchSpec& spec, std::string path) {
    const auto chunk = std::get<OutputChunk>(ask(spec, std::move(path), FileAspect::listing));
    std::vector<std::string> names;
    names.reserve(chunk.entries.size());
    for (const auto& entry : chunk.entries) names.push_back(entry.name);
    return join(names, " ");
  }
  std::string_view refusal(const LaunchSpec& spec, std::string path,
                           FileAspect aspect = FileAspect::bytes) {
    const auto result = ask(spec, std::move(path), aspect);
    const auto* refused = std::get_if<Refusal>(&result);
    return refused != nullptr ? name_of(refused->kind) : "none";
  }
};

const std::string shared_gate = "until [ -e $S/go ]; do sleep 0.02; done; ";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(groups, GroupNode)

BOOST_AUTO_TEST_CASE(a_task_has_its_folders_variables_logs_and_events) {
  auto spec = group({task("web", "pwd; env >local/env; echo oops >&2",
                          {.variables = {{"NOMAD_JOB_ID", "j"},
                                         {"NOMAD_GROUP_NAME", "g"},
                                         {"NOMAD_META_at", "${meta.rack}"},
                                         {"A_${NOMAD_TASK_NAME}", "${NOMAD_META_at} ${none} ${"},
                                         {"TROUPE_STEP_MARK", "forged"}}})});
  spec.element = Membership{.array = 1, .index = 3};
  spec.node = NodeFacts{.name = "n2", .attributes = {{"rack", "r7"}, {"datacenter", "east"}}};
  const auto report = last_report(spec);
  const auto folder = spool_file("groups", spec.step);
  BOOST_TEST(report.outcome->state == JobState::succeeded, report.outcome->detail);
  BOOST_TEST(events_of(report.tasks.at(0)) == "received set_up started terminated");
  BOOST_TEST(listing(spec, "/") == "alloc web");
  BOOST_TEST(listing(spec, "alloc") == "data logs tmp");
  BOOST_TEST(listing(spec, "/web/") == "local secrets tmp");
  BOOST_TEST(bytes(spec, "alloc/logs/web.stdout.0") == folder + "/web\n");
  BOOST_TEST(bytes(spec, "alloc/logs/web.stderr.0") == "oops\n");
  BOOST_TEST(kept(spec.step, OutputStream::out) == folder + "/web\n");
  BOOST_TEST(kept(spec.step, OutputStream::err) == "oops\n");
  const auto environment = '\n' + bytes(spec, "web/local/env");
  for (const auto& entry : std::vector<std::string>{
           "NOMAD_ALLOC_ID=" + config::nomad::allocation_id(spec.step.attempt, ""),
           "NOMAD_ALLOC_NAME=j.g[3]", "NOMAD_ALLOC_INDEX=3", "NOMAD_DC=east",
           "NOMAD_ALLOC_DIR=" + folder + "/alloc", "NOMAD_TASK_DIR=" + folder + "/web/local",
           "A_web=r7 ${none} ${", "TROUPE_JOB_ID=1_3"}) {
    BOOST_TEST(environment.find('\n' + entry + '\n') != std::string::npos, entry);
  }
  BOOST_TEST(environment.find("TROUPE_STEP_MARK=1.1.0@") != std::string::npos);
  BOOST_TEST(environment.find("forged") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(files_are_written_and_a_command_is_found_among_them) {
  const auto spec = group({task(
      "t", "",
      {.command = {"run", "${WORD}"},
       .folder = "local",
       .files = {{.path = "${NOMAD_ALLOC_DIR}/data/deep/er",
                  .content = {{.variable = "WORD"}, {.text = "!", .variable = "UNSET"}}},
                 literal("/local/run", "#!/bin/sh\necho \"$1\" ${PWD##*/}; cat ../../alloc/*/*/er"),
                 {.path = "secrets/env",
                  .content = {{.text = "WORD='two words' # why\r\n"}},
                  .mode = 0400,
                  .sets_variables = true}}})});
  BOOST_TEST(output_of(spec) == "two words local\ntwo words!");
  struct stat info {};
  ::stat((spool_file("groups", spec.step) + "/t/secrets/env").c_str(), &info);
  BOOST_TEST((info.st_mode & ALLPERMS) == 0400);
}

BOOST_AUTO_TEST_CASE(a_file_cannot_leave_the_folder) {
  scratch.write("victim", "intact");
  const auto planter = task(
      "plant", "cd ../t; ln -s $S out; ln -s ../../../../victim up; ln $S/victim hard; mkfifo fifo",
      {.phase = TaskPhase::before});
  for (const char* path :
       {"../../../../victim", "out/victim", "out/new/file", "up", "hard", "fifo"}) {
    const auto report =
        last_report(group({planter, task("t", "true", {.files = {literal(path, "spoilt")}})}));
    BOOST_TEST(report.outcome->state == JobState::launch_failed, path);
    BOOST_TEST(events_of(report.tasks.at(1)) == "received set_up_failed not_restarting");
  }
  BOOST_TEST(scratch.read("victim") == "intact");
  BOOST_TEST(!std::filesystem::exists(scratch / "new"));
}

BOOST_AUTO_TEST_CASE(a_task_that_cannot_start_says_why) {
  const TaskFile needy{.path = "f", .content = {{.variable = "NEED", .is_required = true}}};
  const std::vector<std::pair<Task, std::string>> cases{
      {task("t", "", {.command = {"nosuch"}}), "cannot run nosuch: No such file or directory"},
      {task("t", "", {.driver = "jail"}), "the driver 'jail'"},
      {task("t", "true", {.folder = "/nowhere"}), "cannot enter the working folder /nowhere"},
      {task("t", "true", {.files = {needy}}), "t/f: the variable NEED is not set"}};
  for (const auto& [unfit, cause] : cases) {
    const auto ended = run(group({unfit}));
    BOOST_TEST(ended.state == JobState::launch_failed);
    BOOST_TEST(!ended.node_at_fault);
    BOOST_TEST(ended.detail.starts_with("task t could not start: "), ended.detail);
    BOOST_TEST(ended.detail.find(cause) != std::string::npos, ended.detail);
  }
}

BOOST_AUTO_TEST_CASE(a_failure_is_retried_and_then_stops_the_siblings) {
  const auto report = last_report(
      group({task("sibling", "exec sleep 600"),
             task("bad", "echo try; exit 7", {.restart = {.attempts = 2, .interval = 1h}}),
             task("last", "echo swept", {.phase = TaskPhase::after})}));
  BOOST_TEST(report.outcome->state == JobState::failed);
  BOOST_TEST(report.outcome->exit_status.value() == 7);
  BOOST_TEST(report.outcome->detail == "task bad exited with status 7");
  BOOST_TEST(kept(report.step, OutputStream::out) == "try\ntry\ntry\nswept\n");
  const auto& sibling = report.tasks.at(0);
  BOOST_TEST(events_of(sibling).ends_with("sibling_failed killing terminated killed"));
  BOOST_TEST(sibling.events.end()[-2].exit_status.value() == 128 + SIGTERM);
  BOOST_TEST(!sibling.has_failed);
  BOOST_TEST(report.tasks.at(1).has_failed);
  BOOST_TEST(report.tasks.at(1).restarts == 2);
  BOOST_TEST(report.tasks.at(1).events.size() == limits::task_events);
}

BOOST_AUTO_TEST_CASE(changes_are_reported_while_it_runs_even_to_a_new_launcher) {
  const auto step = launch(group({task("stays", "exec sleep 600"), task("goes", shared_gate)}));
  for (const auto& each : reaches(step, StepPhase::running).tasks) {
    BOOST_TEST(events_of(each) == "received set_up started");
  }
  start_launcher();
  survey();
  scratch.write("go", "");
  BOOST_TEST(eventually(
      [&] { return reaches(step, StepPhase::running).tasks.at(1).state == TaskState::dead; }));
  BOOST_TEST(inspect(step).phase == StepPhase::running);
}

BOOST_AUTO_TEST_CASE(a_stop_gives_each_task_its_own_signal_and_time) {
  const std::string idle = "; while :; do sleep 0.02; done";
  const auto step = launch(group(
      {task("polite", "trap 'echo int; exit 3' INT; echo $$ >$S/a" + idle, {.kill_signal = SIGINT}),
       task("deaf", "trap '' TERM; echo $$ >$S/b" + idle, {.kill_timeout = 50ms}),
       task("last", "echo swept", {.phase = TaskPhase::after})}));
  pids_in("a");
  pids_in("b");
  send(launcher::Tell{step, StopRequest{.detail = "enough"}});
  const auto report = reaches(step, StepPhase::ended);
  BOOST_TEST(report.outcome->state == JobState::cancelled);
  BOOST_TEST(report.outcome->exit_status.value() == 3);
  BOOST_TEST(kept(step, OutputStream::out) == "int\nswept\n");
  BOOST_TEST(report.tasks.at(1).events.end()[-2].signal.value() == SIGKILL);
  BOOST_TEST(std::ranges::none_of(report.tasks, &TaskReport::has_failed));
}

BOOST_AUTO_TEST_CASE(signals_and_the_task_prolog_reach_the_tasks) {
  auto spec = group({task("t", "trap 'echo $GIFT; exit' USR1; echo $$ >$S/pid; " + shared_gate)});
  spec.task_prolog = scratch.write("prolog", "#!/bin/sh\necho export GIFT=socks\n");
  std::filesystem::permissions(spec.task_prolog, std::filesystem::perms::owner_all);
  spec.hook_timeout = 5min;
  launch(spec);
  pids_in("pid");
  send(launcher::Tell{spec.step, command::Signal{.signal = SIGUSR1}});
  outcome(spec.step);
  BOOST_TEST(kept(spec.step, OutputStream::out) == "socks\n");
}

BOOST_AUTO_TEST_CASE(a_burst_of_changes_makes_few_reports) {
  const auto began = std::chrono::steady_clock::now();
  const auto report = last_report(group({task("t", "exit 1", {.restart = {30, 1h}})}));
  const auto intervals = (std::chrono::steady_clock::now() - began) / 200ms;
  BOOST_TEST(report.tasks.at(0).restarts == 30);
  // Besides those of running and ended.
  BOOST_TEST(std::ssize(phases_reported(report.step)) <= intervals + 2);
}

BOOST_AUTO_TEST_CASE(no_task_is_left_running_in_the_last_report) {
  const auto stubborn = task("t", "trap '' TERM; echo $$ $PPID >$S/$TROUPE_JOB_ID; exec sleep 600");
  const std::vector<std::function<void(const StepReport&)>> blows{
      [&](auto& report) {
        send(launcher::Tell{report.step, StopRequest{.grace = 10ms}});
      },
      [&](auto& report) { kill_process(report.process->pid); },
      [&](auto& report) { kill_process(pids_in(std::to_string(report.step.attempt.job)).at(1)); }};
  for (const auto& strike : blows) {
    const auto step = launch(group({stubborn}));
    const auto pid = pids_in(std::to_string(step.attempt.job)).at(0);
    strike(reaches(step, StepPhase::running));
    const auto report = reaches(step, StepPhase::ended);
    BOOST_TEST(report.outcome->state != JobState::succeeded);
    BOOST_TEST(name_of(report.tasks.at(0).state) == "dead");
    BOOST_TEST(!is_alive(pid));
  }
}

BOOST_AUTO_TEST_CASE(leftovers_end_with_their_task) {
  const auto step = launch(
      group({task("parent", "setsid sh -c 'echo $$ >$S/pid; exec sleep 600' & " + shared_gate),
             task("stays", "exec sleep 600")}));
  const auto pid = pids_in("pid").at(0);
  scratch.write("go", "");
  BOOST_TEST(eventually([&] { return !is_alive(pid); }));
  BOOST_TEST(inspect(step).phase <= StepPhase::running);
}

BOOST_AUTO_TEST_CASE(logs_rotate_across_restarts) {
  const auto spec = group({task("t", "printf 0123456; [ -e again ] || { : >again; exit 1; }",
                                {.restart = {.attempts = 1, .interval = 1h}, .logs = {2, 4}}),
                           task("mute", "echo unheard", {.logs = {.files = 0}})});
  BOOST_TEST(output_of(spec) == "01234560123456");
  BOOST_TEST(listing(spec, "alloc/logs") == "t.stderr.0 t.stdout.2 t.stdout.3");
  BOOST_TEST(bytes(spec, "alloc/logs/t.stdout.2") == "1234");
  BOOST_TEST(bytes(spec, "alloc/logs/t.stdout.3") == "56");
}

BOOST_AUTO_TEST_CASE(the_most_tasks_with_the_longest_reports_fit) {
  std::vector<Task> tasks;
  for (size_t i = 0; i < limits::group_tasks; ++i) {
    auto name = std::to_string(i);
    name.resize(limits::task_name_bytes, 'x');
    tasks.push_back(task(name, "[ -e again ] || { : >again; exit 1; }",
                         {.restart = {.attempts = 1, .interval = 1h}}));
  }
  const auto report = last_report(group(tasks));
  BOOST_TEST(report.outcome->state == JobState::succeeded);
  BOOST_TEST(report.tasks.size() == limits::group_tasks);

  auto longest = report.tasks.at(0);
  longest.serial = UINT64_MAX;
  longest.restarts = UINT32_MAX;
  longest.events.assign(limits::task_events,
                        {TaskEventKind::not_restarting, Instant::max(), INT_MIN, INT_MIN,
                         std::string(limits::task_detail_bytes, 'x')});
  BOOST_TEST(encode(longest).size() <= shepherd::max_task_report_bytes);
}

BOOST_AUTO_TEST_CASE(reading_stays_inside_the_folder_and_out_of_secrets) {
  scratch.write("outside", "private");
  const auto spec =
      group({task("t",
                  "echo key >secrets/key; printf hello >local/f; mkfifo fifo; "
                  "ln -s $S/outside far; ln -s secrets/key near; ln -s local/f fine")});
  output_of(spec);
  BOOST_TEST(bytes(spec, "t/fine") == "hello");
  const auto part =
      read({.step = spec.step, .offset = 1, .max_bytes = 3, .in_folder{{"t/local/f"}}});
  BOOST_TEST(std::get<OutputChunk>(part).bytes == "ell");
  const auto entry =
      std::get<OutputChunk>(ask(spec, "/t/local/f", FileAspect::entry)).entries.at(0);
  BOOST_TEST(entry.name == "f");
  BOOST_TEST(entry.bytes == 5);
  for (const char* path : {"../../../outside", "/..", "t/far", "t/near", "t/secrets/key",
                           "t/secrets/none", "alloc/../t/./secrets"}) {
    for (const auto aspect : {FileAspect::entry, FileAspect::listing, FileAspect::bytes}) {
      BOOST_TEST(refusal(spec, path, aspect) == "forbidden", path);
    }
  }
  BOOST_TEST(refusal(spec, "t/fifo") == "invalid");
  BOOST_TEST(refusal(spec, "t/fifo", FileAspect::listing) == "invalid");
  BOOST_TEST(refusal(spec, "t") == "invalid");
  BOOST_TEST(refusal(spec, "t/none") == "not_found");
  BOOST_TEST(refusal(spec, "t/local/f/g") == "not_found");
  BOOST_TEST(refusal(group({}), "/", FileAspect::listing) == "not_found");
}

BOOST_AUTO_TEST_CASE(another_users_tasks_work_even_in_a_closed_home,
                     *boost::unit_test::precondition(as_root)) {
  using std::filesystem::perms;
  for (const auto rights : {perms::all, perms::owner_all}) {
    std::filesystem::permissions(scratch.path(), rights);
    auto spec = group({task("t", "",
                            {.command = {"${NOMAD_TASK_DIR}/run"},
                             .files = {literal("${NOMAD_TASK_DIR}/run",
                                               "#!/bin/sh\nid -u | tee $NOMAD_ALLOC_DIR/who")}})});
    spec.owner = nobody;
    BOOST_TEST(output_of(spec) == "65534\n");
    BOOST_TEST(bytes(spec, "alloc/who") == "65534\n");
    spec.owner = {1, 1, "daemon"};
    BOOST_TEST(refusal(spec, "alloc/who") == "forbidden");
  }
}

BOOST_AUTO_TEST_CASE(old_and_surplus_folders_of_forgotten_attempts_are_removed) {
  namespace fs = std::filesystem;
  auto old = group({task("t", "mkdir -p a/b; chmod 500 a")});
  if (::geteuid() == 0) old.owner = nobody;
  const auto known = group({task("t", "true")});
  output_of(old);
  output_of(known);
  send(launcher::Forget{old.step});
  BOOST_REQUIRE(eventually([&] { return !fs::exists(spool_file("steps", old.step)); }));
  const auto age = [&](const StepId& step, std::chrono::seconds by) {
    fs::last_write_time(spool_file("groups", step), fs::file_time_type::clock::now() - by);
  };
  launcher.reset();
  age(old.step, 25h);
  age(known.step, 26h);
  const StepId oldest{{100, 1}};
  for (JobId job = 100; job <= 100 + shepherd::most_finished_folders; ++job) {
    fs::create_directory(spool_file("groups", {{job, 1}}));
  }
  age(oldest, 1h);
  start_launcher();
  BOOST_TEST(eventually([&] { return !fs::exists(spool_file("groups", oldest)); }));
  BOOST_TEST(!fs::exists(spool_file("groups", old.step)));
  BOOST_TEST(fs::exists(spool_file("groups", known.step)));
  BOOST_TEST(fs::exists(spool_file("groups", {{101, 1}})));
}

BOOST_AUTO_TEST_CASE(a_full_disk_costs_only_logs,
                     *boost::unit_test::precondition(SmallDisk::available)) {
  const SmallDisk disk;
  const auto usual_spool = std::exchange(spool, disk / "spool");
  start_launcher();
  auto spec = group({task("t", shared_gate + "head -c 1000000 /dev/zero")});
  spec.spec.streams.output = "/dev/null";
  reaches(launch(spec), StepPhase::running);
  disk.fill();
  scratch.write("go", "");
  const auto report = reaches(spec.step, StepPhase::ended);
  BOOST_TEST(report.outcome->state == JobState::succeeded);
  BOOST_TEST(report.tasks.at(0).events.back().detail.starts_with("its log is incomplete"));
  spool = usual_spool;
  start_launcher();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
