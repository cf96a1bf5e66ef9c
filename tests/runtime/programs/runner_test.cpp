// How a site's programs are started, watched and ended.

#include <fcntl.h>
#include <unistd.h>

#include "runtime/programs/calls.hpp"
#include "runtime/programs/program_runner.hpp"
#include "site.hpp"
#include "tests/support/as_root.hpp"

namespace troupe::test {
namespace {

using namespace std::literals;
using shepherd::Leftovers;

struct Runner : SiteFolder {
  static ProgramCall call_of(const std::string& path, Duration timeout = 10min) {
    return {.role = "prolog",
            .commission = {.invocation = {.words = {path}}, .timeout = timeout},
            .variables = {{"PATH", "/usr/bin:/bin"}}};
  }

  ProgramCall power(const std::string& body) {
    auto call = call_of(program(body));
    call.commission.leftovers = Leftovers::spared;
    return call;
  }

  uint64_t start(ProgramCall call) {
    runner->start(++last_tag, std::move(call));
    return last_tag;
  }
  uint64_t start(const std::string& body) { return start(call_of(program(body))); }

  ProgramEnd end_of(uint64_t tag) {
    BOOST_REQUIRE(eventually([&] {
      const std::lock_guard lock{mutex};
      return ends.contains(tag);
    }));
    const std::lock_guard lock{mutex};
    return ends[tag];
  }
  std::string fault(uint64_t tag) { return fault_of("prolog", end_of(tag), 1s); }

  std::mutex mutex;
  std::map<uint64_t, ProgramEnd> ends;
  uint64_t last_tag = 0;
  std::unique_ptr<ProgramRunner> runner =
      std::make_unique<ProgramRunner>(shepherd_path, [this](uint64_t tag, ProgramEnd end) {
        const std::lock_guard lock{mutex};
        ends[tag] = std::move(end);
      });
};

/// Starts a child, and an orphan in another session, and writes all three pids.
const std::string family =
    "sleep 600 & child=$!; orphan=$(setsid sh -c 'echo $$; exec sleep 600 >&-' &); "
    "echo $$ $child $orphan >pids; ";

BOOST_FIXTURE_TEST_SUITE(running, Runner)

BOOST_AUTO_TEST_CASE(a_fault_has_the_real_cause_and_the_last_lines) {
  BOOST_TEST(fault(start("echo fine")) == "");
  BOOST_TEST(fault(start("echo disk on fire >&2; exit 1")) ==
             "the prolog exited with status 1: disk on fire");
  BOOST_TEST(fault(start("seq 5; printf '\\033[2J'; kill -SEGV $$")) ==
             "the prolog was killed by SIGSEGV: 4 | 5 | \\x1b[2J");
  BOOST_TEST(fault(start(call_of("/no/prolog"))) ==
             "the prolog was not started: cannot run /no/prolog: No such file or directory");
  const auto path = program("");
  std::filesystem::permissions(path, std::filesystem::perms{0644});
  BOOST_TEST(fault(start(call_of(path))).ends_with(path + ": Permission denied"));
  scratch.write(std::filesystem::path{path}.filename().string(), "#!/no/shell\n");
  std::filesystem::permissions(path, std::filesystem::perms{0755});
  BOOST_TEST(end_of(start(call_of(path))).cause.starts_with("cannot run the interpreter of"));
}

BOOST_AUTO_TEST_CASE(a_program_inherits_nothing) {
  const Fd leak{::open("/dev/null", O_RDONLY)};
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  const auto output_of = [&](std::vector<std::string> words) {
    auto call = call_of("");
    call.commission.invocation.words = std::move(words);
    return end_of(start(call)).output;
  };
  BOOST_TEST(output_of({"/usr/bin/env"}) == "PATH=/usr/bin:/bin\n");
  BOOST_TEST(output_of({"/bin/ls", "/proc/self/fd"}) == "0\n1\n2\n3\n");
  BOOST_TEST(output_of({"/bin/grep", "^Sig[BI]", "/proc/self/status"}) ==
             "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
  BOOST_TEST(output_of({"/bin/sh", "-c", "ulimit -Sn; umask; pwd; cat"}) == "1024\n0022\n/\n");
  std::signal(SIGPIPE, before);
}

BOOST_AUTO_TEST_CASE(output_is_bounded_and_keeps_its_end) {
  const auto end = end_of(start("seq 200000"));
  BOOST_TEST(end.output.size() == 16U << 10);
  BOOST_TEST(end.output.ends_with("\n200000\n"));
  const auto lines = log_lines("prolog", end);
  BOOST_TEST(lines.size() == 201U);
  BOOST_TEST(lines.front() == "prolog: (earlier output is left out)");
  BOOST_TEST(lines.back() == "prolog: 200000");
}

BOOST_AUTO_TEST_CASE(a_large_input_comes_back_as_an_answer) {
  auto call = call_of(program("cat; echo aside >&2"));
  call.input.assign(size_t{4} << 20, 'x');
  call.commission.invocation.answer_bytes = call.input.size();
  const auto whole = end_of(start(call));
  BOOST_TEST((whole.answer == call.input && !whole.answer_is_cut && whole.output == "aside\n"));
  call.commission.invocation.answer_bytes = 10;
  BOOST_TEST(end_of(start(call)).answer_is_cut);
}

BOOST_AUTO_TEST_CASE(a_deadline_ends_even_a_flood) {
  BOOST_TEST(fault(start(call_of(program("trap '' TERM; exec yes"), 1s))) ==
             "the prolog did not end within 1s and was killed: y | y | y");
}

BOOST_AUTO_TEST_CASE(nothing_of_a_hook_outlives_it) {
  const auto all_are_dead = [&](const std::vector<pid_t>& pids) {
    std::filesystem::remove(scratch / "pids");
    return pids.size() == 3 && std::ranges::none_of(pids, is_alive);
  };
  BOOST_TEST(fault(start(family)) == "");
  BOOST_TEST(all_are_dead(pids_in("pids")));

  const auto stopped = start(family + gate);
  auto pids = pids_in("pids");
  runner->stop(stopped);
  BOOST_TEST(fault(stopped) == "the prolog was stopped before its end");
  BOOST_TEST(all_are_dead(pids));

  start(family + gate);
  pids = pids_in("pids");
  runner.reset();
  BOOST_TEST(all_are_dead(pids));
}

BOOST_AUTO_TEST_CASE(a_hook_that_kills_its_parent_or_group_harms_no_other) {
  const auto bystander = start(gate);
  BOOST_TEST(fault(start(family + "echo oops; kill -9 $PPID; " + gate)) ==
             "the prolog lost its parent process, which was killed by SIGKILL: oops");
  BOOST_TEST(std::ranges::none_of(pids_in("pids"), is_alive));
  BOOST_TEST(fault(start("kill -9 0")) == "the prolog was killed by SIGKILL");
  scratch.write("go", "");
  BOOST_TEST(fault(bystander) == "");
}

BOOST_AUTO_TEST_CASE(a_dead_or_frozen_warden_is_stood_in_for) {
  for (const int signal : {SIGKILL, SIGSTOP}) {
    std::filesystem::remove(scratch / "pids");
    const auto tag = start("sleep 600 & echo $PPID $$ $! >pids; " + gate);
    const auto pids = pids_in("pids");
    ::kill(shepherd::find_process(pids[0]).value().parent, signal);
    if (signal == SIGSTOP) runner->stop(tag);
    BOOST_TEST(fault(tag) ==
               (signal == SIGSTOP
                    ? "the prolog was stopped before its end"
                    : "the prolog lost its parent process, which was killed by SIGKILL"));
    BOOST_TEST(std::ranges::none_of(pids, is_alive));
  }
}

BOOST_AUTO_TEST_CASE(what_a_power_program_leaves_behind_runs_on_and_may_write) {
  const auto tag = start(power("(" + gate + "seq 100000 && echo $$ >wrote) & echo booting"));
  BOOST_TEST(end_of(tag).has_passed());
  BOOST_TEST(end_of(tag).output == "booting\n");
  runner.reset();
  scratch.write("go", "");
  BOOST_TEST(pids_in("wrote").size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_killed_power_program_takes_only_its_session_along) {
  const auto tag = start(power(family + gate));
  const auto pids = pids_in("pids");
  runner->stop(tag);
  end_of(tag);
  BOOST_TEST((!is_alive(pids[0]) && !is_alive(pids[1])));
  BOOST_REQUIRE(is_alive(pids[2]));
  ::kill(pids[2], SIGKILL);
}

BOOST_AUTO_TEST_CASE(calls_beyond_the_bound_wait_but_other_roles_do_not) {
  auto call = call_of(program("echo $$ >>pids; " + gate));
  call.most_at_once = 1;
  const auto first = start(call);
  const auto second = start(call);
  const auto withdrawn = start(call);
  call.commission.timeout = 50ms;
  BOOST_TEST(
      fault(start(call)) ==
      "the prolog was not started: its turn did not come within 50ms; at most 1 run at once");
  runner->stop(withdrawn);
  BOOST_TEST(fault(withdrawn) == "the prolog was stopped before its end");
  auto other = call_of("/bin/true");
  other.role = "epilog";
  other.most_at_once = 1;
  BOOST_TEST(fault(start(other)) == "");
  BOOST_TEST(pids_in("pids").size() == 1U);
  scratch.write("go", "");
  BOOST_TEST(fault(first) + fault(second) == "");
  BOOST_TEST(pids_in("pids").size() == 2U);
}

BOOST_AUTO_TEST_CASE(root_refuses_what_another_user_could_replace,
                     *boost::unit_test::precondition(as_root)) {
  const auto path = program("touch ran");
  BOOST_REQUIRE(::chown(path.c_str(), 65534, 0) == 0);
  BOOST_TEST(fault(start(call_of(path)))
                 .starts_with("the prolog was not started: another user could replace " + path));
  BOOST_TEST(!std::filesystem::exists(scratch / "ran"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
