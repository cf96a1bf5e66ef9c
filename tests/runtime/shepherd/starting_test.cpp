// What a job finds when it starts, and what is said when it cannot.

#include <grp.h>
#include <sys/stat.h>

#include "node.hpp"
#include "runtime/shepherd/step/stream_paths.hpp"
#include "runtime/shepherd/system/credentials.hpp"

namespace troupe::test {
namespace {

using namespace std::literals;
using boost::unit_test::precondition;
namespace fs = std::filesystem;

void check_users_fault(const Outcome& outcome, const std::string& detail) {
  BOOST_TEST(outcome.state == JobState::launch_failed);
  BOOST_TEST(outcome.detail == detail);
  BOOST_TEST(!outcome.node_at_fault);
  BOOST_TEST(!outcome.exit_status);
}

BOOST_FIXTURE_TEST_SUITE(starting, Node)

BOOST_AUTO_TEST_CASE(a_job_starts_clean) {
  auto spec = shell("umask; pwd; ls /proc/$$/fd; cat");
  spec.spec.streams.umask = 027;
  BOOST_TEST(output_of(spec) == "0027\n" + scratch.path().string() + "\n0\n1\n2\n");
  BOOST_TEST(output_of(command({"grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"})) ==
             "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
}

BOOST_AUTO_TEST_CASE(a_script_runs_with_its_options_and_can_read_itself) {
  const auto script = "#! /bin/sh  -e \ncat \"$0\" >copy; echo \"$1\"; false; echo unreached\n"s;
  const auto step = launch(job({.script = script, .tasks = {{.command = {"one word"}}}}));
  BOOST_TEST(outcome(step).detail == "exited with status 1");
  BOOST_TEST(kept(step, OutputStream::out) == "one word\n");
  BOOST_TEST(scratch.read("copy") == script);
  BOOST_TEST(!fs::exists(spool_file("scripts", step)));
}

BOOST_AUTO_TEST_CASE(a_script_of_the_largest_size_runs) {
  const auto script = "#!/usr/bin/env sh\nwc -c <$0; exit\n"s;
  BOOST_TEST(output_of(job({.script = script + std::string((8 << 20) - script.size(), '#')})) ==
             "8388608\n");
}

BOOST_AUTO_TEST_CASE(programs_are_found_on_the_jobs_path) {
  fs::permissions(scratch.write("greet", "#!/bin/sh\necho hello\n"), fs::perms::owner_all);
  BOOST_TEST(output_of(job({.environment = "PATH=" + scratch.path().string() + '\0',
                            .tasks = {{.command = {"greet"}}}})) == "hello\n");
}

BOOST_AUTO_TEST_CASE(a_users_mistake_is_named_and_never_blames_the_node) {
  check_users_fault(run(command({"/no/such/program"})),
                    "cannot run /no/such/program: No such file or directory");
  check_users_fault(run(job({.script = "#!/no/python -u\n"})),
                    "cannot run the interpreter /no/python: No such file or directory");
  check_users_fault(run(command({})), "it has neither a script nor a command");
  auto spec = shell("true");
  spec.spec.streams.folder = "/no/folder";
  check_users_fault(run(spec),
                    "cannot enter the working folder /no/folder: No such file or directory");
  spec = shell("true");
  spec.spec.streams.output = "/dev/null/log";
  check_users_fault(run(spec), "cannot open the output file /dev/null/log: Not a directory");
  spec = shell("true");
  spec.spec.streams.output = std::string(100'000, 'x');
  BOOST_TEST(run(spec).detail.ends_with("xxx: File name too long"));
}

BOOST_AUTO_TEST_CASE(an_element_sees_its_own_variables_and_not_its_submitters) {
  auto spec = job({.environment = "SLURM_MEM_PER_NODE=9\0SLURM_CONF=c\0TROUPE_NODE=x\0A=1\n2\0"s,
                   .tasks = {{.command = {"/usr/bin/env"}}}});
  spec.step = {{15, 2}};
  spec.element = {.array = 12, .index = 5, .count = 4, .extent = {1, 7, 2}};
  spec.spec.policies.reservation = "r";
  spec.spec.labels = {{"env.SLURM_CPUS_PER_TASK", "2"}, {"submit.folder", "/from"}};
  spec.shares = {{.node = "n1", .resources = {2000}, .tasks = 1},
                 {.node = "n2", .resources = {1500}, .tasks = 1, .gpu_indices = {0, 3}},
                 {.node = "n3", .resources = {4000}, .tasks = 2}};
  const auto seen = '\n' + output_of(spec);
  for (const std::string entry :
       {"A=1\n2", "SLURM_CONF=c", "TROUPE_JOB_ID=12_5", "TROUPE_ARRAY_INDEX=5", "TROUPE_NODE=n2",
        "TROUPE_ATTEMPT=2", "TROUPE_HOME=/the/home", "CUDA_VISIBLE_DEVICES=0,3", "SLURM_JOB_ID=15",
        "SLURM_ARRAY_JOB_ID=12", "SLURM_ARRAY_TASK_MAX=7", "SLURM_RESTART_COUNT=1",
        "SLURM_JOB_NODELIST=n[1-3]", "SLURM_JOB_CPUS_PER_NODE=2(x2),4", "SLURM_NODEID=1",
        "SLURM_CPUS_PER_TASK=2", "SLURM_SUBMIT_DIR=/from", "SLURM_JOB_RESERVATION=r",
        "CUDA_DEVICE_ORDER=PCI_BUS_ID"}) {
    BOOST_TEST(seen.find('\n' + entry + '\n') != std::string::npos, entry);
  }
  BOOST_TEST(seen.find("SLURM_MEM_PER_NODE") == std::string::npos);
  BOOST_TEST(seen.find("TROUPE_NODE=x") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(patterns_are_filled_in_as_by_slurm) {
  auto spec = shell("true");
  spec.step = {{15, 1}};
  spec.spec.streams.folder = "/w/%j";
  const auto path_for = [&](const std::string& pattern) {
    spec.spec.streams.output = pattern;
    return shepherd::stream_paths(spec, "n2").output;
  };
  BOOST_TEST(path_for("%j-%A-%a") == "/w/%j/15-15-4294967294");
  BOOST_TEST(path_for("/%x.%u.%N.%n.%t.%s.%J.%%.%q.%5") == "/test.tester.n2.0.0.batch.15.%.%q.%5");
  BOOST_TEST(path_for("/a\\%j") == "/a%j");
  spec.element = {.array = 12, .index = 3};
  BOOST_TEST(path_for("/%A_%4a_%99j") == "/12_0003_0000000015");
  spec.spec.name = "../../etc/x";
  BOOST_TEST(path_for("%x.out") == "/w/%j/.._.._etc_x.out");
  spec.spec.name = "..";
  BOOST_TEST(path_for("%x/out") == "/w/%j/__/out");
}

BOOST_AUTO_TEST_CASE(output_folders_are_created_and_later_attempts_append) {
  auto spec = shell("cat; echo err >&2");
  scratch.write("in", "in\n");
  spec.spec.streams.input = "in";
  spec.spec.streams.output = "logs/deep/%x";
  const auto process = reaches(launch(spec), StepPhase::ended).process.value();
  BOOST_TEST(process.output_path == (scratch / "logs/deep/test").string());
  BOOST_TEST(process.error_path == process.output_path);
  spec.step.attempt.number = 2;
  run(spec);
  BOOST_TEST(scratch.read("logs/deep/test") == "in\nerr\nin\nerr\n");
  spec.step = {{99, 1}};
  spec.spec.streams.error = "errors";
  run(spec);
  BOOST_TEST(scratch.read("logs/deep/test") == "in\n");
  BOOST_TEST(scratch.read("errors") == "err\n");
}

BOOST_AUTO_TEST_CASE(output_that_blocks_on_open_delays_nobody_and_can_be_cancelled) {
  BOOST_REQUIRE(::mkfifo((scratch / "fifo").c_str(), 0600) == 0);
  auto spec = shell("touch ran");
  spec.spec.streams.output = "fifo";
  const auto step = launch(spec);
  BOOST_TEST(output_of(shell("echo other")) == "other\n");
  BOOST_TEST(inspect(step).phase == StepPhase::launching);
  send(launcher::Tell{step, StopRequest{.detail = "cancelled by ada"}});
  const auto report = reaches(step, StepPhase::ended);
  BOOST_TEST(report.outcome.value().state == JobState::cancelled);
  BOOST_TEST(!report.process);
  BOOST_TEST(!fs::exists(scratch / "ran"));
}

BOOST_AUTO_TEST_CASE(kept_streams_outlive_their_step_for_a_day) {
  const auto old = launch(shell("echo old"));
  const auto step = launch(shell("echo out; echo a >&2; echo b >/dev/stderr"));
  for (const auto& each : {old, step}) {
    outcome(each);
    send(launcher::Forget{each});
  }
  BOOST_TEST(kept(step, OutputStream::err) == "a\nb\n");
  const auto old_file = spool_file("output", old) + ".out";
  fs::last_write_time(old_file, fs::file_time_type::clock::now() - 25h);
  start_launcher();
  BOOST_TEST(eventually([&] { return !fs::exists(old_file); }));
  BOOST_TEST(kept(step, OutputStream::out, 1) == "ut\n");
}

BOOST_AUTO_TEST_CASE(reading_answers_for_any_kind_of_file) {
  const auto bytes = [&](const OutputQuery& query) {
    return std::get<OutputChunk>(read(query)).bytes;
  };
  const std::string log = scratch.write("log", "0123456789");
  BOOST_TEST(bytes({.path = log, .offset = 2, .max_bytes = 3}) == "234");
  BOOST_TEST(bytes({.path = log, .offset = UINT64_MAX}) == "");
  BOOST_TEST(bytes({.path = scratch.write("big", std::string(3 << 20, 'x'))}).size() == 1U << 20);
  BOOST_TEST(bytes({.path = "/dev/null"}) == "");
  BOOST_TEST((std::get<Refusal>(read({.path = log + "x"})).kind == RefusalKind::not_found));
  BOOST_REQUIRE(::mkfifo((scratch / "fifo").c_str(), 0600) == 0);
  BOOST_TEST(std::get<Refusal>(read({.path = scratch / "fifo"})).message.ends_with("plain file"));
}

BOOST_AUTO_TEST_CASE(a_job_has_only_its_owners_rights, *precondition(as_root)) {
  // Twice, because the second launch may take its groups from the cache.
  for (int round = 0; round < 2; ++round) {
    auto spec = job({.script = "#!/bin/sh\nid -u; id -G >/dev/stdout\n"});
    spec.owner = nobody;
    BOOST_TEST(output_of(spec) == "65534\n65534\n");
  }
  const std::string secret = scratch.write("secret", "text");
  fs::permissions(secret, fs::perms::owner_all | fs::perms::group_all);
  auto spec = shell("true");
  spec.owner = nobody;
  spec.spec.streams.output = secret;
  check_users_fault(run(spec), "cannot open the output file " + secret + ": Permission denied");
  const auto refusal = std::get<Refusal>(read({.owner = nobody, .path = secret}));
  BOOST_TEST((refusal.kind == RefusalKind::forbidden));
}

BOOST_AUTO_TEST_CASE(groups_are_those_that_the_c_library_knows) {
  User user = nobody;
  // One with a supplementary group, if this machine has any.
  while (const auto* group = ::getgrent()) {
    if (*group->gr_mem != nullptr) user.name = *group->gr_mem;
  }
  ::endgrent();
  int count = 1024;
  shepherd::Groups expected(count);
  expected.resize(::getgrouplist(user.name.c_str(), user.gid, expected.data(), &count));
  BOOST_TEST(shepherd::look_up_groups(user) == expected);
}

BOOST_AUTO_TEST_CASE(a_script_runs_from_a_home_closed_to_its_owner, *precondition(as_root)) {
  fs::permissions(spool, fs::perms::owner_all);
  auto spec = job({.script = "#!/bin/sh\nhead -n 1 \"$0\"; head -n 1 \"$0\"\n"});
  spec.owner = nobody;
  BOOST_TEST(output_of(spec) == "#!/bin/sh\n#!/bin/sh\n");
}

BOOST_AUTO_TEST_CASE(a_probe_runs_as_job_0) {
  auto probe = shell(":");
  probe.step = {{0, 4'000'000'000}};
  probe.spec.streams = {.folder = "/", .output = "/dev/null"};
  probe.shares.clear();
  BOOST_TEST(run(probe).state == JobState::succeeded);
  start_launcher();
  BOOST_TEST((survey().steps.at(0).step == probe.step));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
