// The actors, with real programs and a pretend authority.

#include <caf/actor_system_config.hpp>
#include <caf/scoped_actor.hpp>

#include "actors/core/spawn.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "protocol/records/text.hpp"
#include "runtime/posix/wall_clock.hpp"
#include "runtime/programs/programs_actor.hpp"
#include "site.hpp"

namespace troupe::test {
namespace {

using namespace std::literals;
namespace fs = std::filesystem;

class Outside : public Environment {
 public:
  Instant now() const override { return wall_clock() + skew.load(); }
  void log(LogLevel /*level*/, std::string_view /*path*/, std::string_view text) override {
    const std::lock_guard lock{mutex_};
    log_.append(text) += '\n';
  }
  void set_log_level(LogLevel /*level*/) override {}
  bool has_logged(const std::string& line) {
    const std::lock_guard lock{mutex_};
    return log_.find(line + '\n') != std::string::npos;
  }

  std::atomic<Duration> skew{};

 private:
  std::mutex mutex_;
  std::string log_;
};

/// Its tokens spell out what was asked.
class PretendAuthority : public Actor {
 public:
  using Handle = Interface<Answers<NewToken>>;
  using Actor::Actor;

  void on(NewToken& message, const Answer<NewToken::Answer>& answer) {
    const auto& [names, lifetime] = message.request;
    answer(api::Token{join(names, "+") + " for " + to_text(lifetime), now() + lifetime});
  }
};

struct Actors : SiteFolder {
  Actors() {
    start(node_hooks("n2", settings));
    start(controller_programs(settings));
  }
  ~Actors() {
    for (const auto& [path, actor] : running)
      caf::anon_send_exit(actor, caf::exit_reason::user_shutdown);
  }

  void start(const ChildSpec& spec) {
    if (const auto earlier = running.extract(spec.path)) {
      caf::anon_send_exit(earlier.mapped(), caf::exit_reason::user_shutdown);
      self->wait_for(earlier.mapped());
      context.directory.remove(spec.path);
    }
    running[spec.path] =
        spec.start({&context, context.directory.enter(spec.path, spec.kind), &system});
  }

  template <class Handle, class M>
  auto send(const Address<Handle>& to, M message) {
    context.config.set(std::make_shared<ClusterConfig>(config));
    return self->request(running.at(to.path), 60s, std::move(message));
  }
  template <class T, class Request>
  static T answer_to(Request request) {
    T answer;
    request.receive([&](T& given) { answer = std::move(given); },
                    [](caf::error&) { BOOST_FAIL("there was no answer"); });
    return answer;
  }
  template <class Handle, class M>
  typename M::Answer ask(const Address<Handle>& to, M message) {
    return answer_to<typename M::Answer>(send(to, std::move(message)));
  }

  void check_variables(const std::vector<std::string>& wanted) const {
    const auto seen = '\n' + scratch.read("env");
    for (const auto& entry : wanted) {
      BOOST_TEST(seen.find(('\n' + entry) += '\n') != std::string::npos, entry << " in" << seen);
    }
  }

  ProgramSettings settings{shepherd_path, scratch.path()};
  ClusterConfig config;
  HookedAttempt attempt{.attempt = {16, 2},
                        .job = {12, 3},
                        .owner = {1000, 100, "ada"},
                        .name = "$(x) y",
                        .partition = "main",
                        .shares = {{.node = "n1"}, {.node = "n2", .gpu_indices = {1, 3}}},
                        .account = "lab",
                        .qos = "high",
                        .reservation = "class"};
  Outside outside;
  Context context{outside};
  caf::actor_system_config caf_config;
  caf::actor_system system{caf_config};
  caf::scoped_actor self{system};
  std::map<std::string, caf::actor> running;
};

BOOST_FIXTURE_TEST_SUITE(actors, Actors)

BOOST_AUTO_TEST_CASE(a_hook_is_told_of_its_job_and_is_logged) {
  BOOST_TEST(ask(at::hooks("n2"), RunHook{Hook::prolog, attempt}).fault == "");
  config.hooks.prolog = program("env >env; echo disk on fire; exit 1");
  BOOST_TEST(ask(at::hooks("n2"), RunHook{Hook::prolog, attempt}).fault ==
             "the prolog exited with status 1: disk on fire");
  check_variables({"TROUPE_JOB_ID=12_3", "TROUPE_NODE=n2", "TROUPE_ATTEMPT=2", "SLURM_JOB_ID=16",
                   "TROUPE_JOB_USER=ada", "TROUPE_JOB_NAME=$(x) y", "TROUPE_JOB_NODES=n[1-2]",
                   "CUDA_VISIBLE_DEVICES=1,3", "TROUPE_HOME=" + settings.home});
  check_variables({"TROUPE_JOB_ACCOUNT=lab", "SLURM_JOB_QOS=high", "TROUPE_JOB_RESERVATION=class"});
  BOOST_TEST(scratch.read("env").find("PROBE") == std::string::npos);
  BOOST_TEST(outside.has_logged("prolog of job 12_3: disk on fire"));
  ask(at::hooks("n2"), RunHook{Hook::prolog, HookedAttempt{.attempt = {0, 7}}});
  check_variables({"TROUPE_PROBE=1", "TROUPE_JOB_ID=0"});
}

BOOST_AUTO_TEST_CASE(a_hook_that_was_written_for_slurm_finds_its_variables_and_commands) {
  config.hooks.epilog = config.hooks.job_ended = program("env >env; echo \"$# ${PATH%%:*}\" >told");
  for (auto& share : attempt.shares) share.resources.millicpus = 2 * millis_per_cpu;
  ask(at::hooks("n2"), RunHook{Hook::epilog, attempt});
  BOOST_TEST(scratch.read("told") == "0 " TROUPE_BIN_DIR "/compat\n");
  check_variables({"SLURM_SCRIPT_CONTEXT=epilog_slurmd", "SLURMD_NODENAME=n2", "SLURM_UID=1000",
                   "SLURM_JOB_CPUS_PER_NODE=2(x2)", "SLURM_NODELIST=n[1-2]", "SLURM_JOB_GPUS=1,3",
                   "ROCR_VISIBLE_DEVICES=1,3", "SLURM_JOB_RESTART_COUNT=1"});

  attempt.started_at = Instant{100s};
  attempt.ended_at = Instant{160'500ms};
  ask(at::controller_hooks(), RunHook{Hook::job_ended, attempt});
  check_variables({"SLURM_SCRIPT_CONTEXT=epilog_slurmctld", "SLURM_ARRAY_JOB_ID=12",
                   "SLURM_ARRAY_TASK_ID=3", "SLURM_JOB_START_TIME=100", "SLURM_JOB_END_TIME=160"});
}

BOOST_AUTO_TEST_CASE(only_a_success_is_told_as_zero) {
  config.hooks.job_ended = program(
      "echo $TROUPE_NODE $TROUPE_JOB_STATE $TROUPE_JOB_EXIT_CODE $SLURM_JOB_EXIT_CODE "
      "$SLURM_JOB_EXIT_CODE2 >told");
  const auto told = [&](Outcome outcome) {
    attempt.outcome = std::move(outcome);
    ask(at::controller_hooks(), RunHook{Hook::job_ended, attempt});
    return scratch.read("told");
  };
  BOOST_TEST(told({JobState::succeeded, 0}) == "n1 succeeded 0 0 0:0\n");
  BOOST_TEST(told({JobState::failed, 3}) == "n1 failed 3 768 3:0\n");
  BOOST_TEST(told({.state = JobState::cancelled, .signal = 15}) == "n1 cancelled 143 15 0:15\n");
  BOOST_TEST(told({JobState::timed_out, 0}) == "n1 timed_out 124 31744 124:0\n");
  BOOST_TEST(told({JobState::lost}) == "n1 lost 125 32000 125:0\n");
}

BOOST_AUTO_TEST_CASE(a_hook_asked_for_twice_runs_once_and_can_be_killed) {
  config.hooks.prolog = program("echo $$ >>pids; " + gate);
  config.hooks.health_check = program("exit 2");
  auto first = send(at::hooks("n2"), RunHook{Hook::prolog, attempt});
  auto second = send(at::hooks("n2"), RunHook{Hook::prolog, attempt});
  BOOST_TEST(ask(at::hooks("n2"), RunHook{Hook::health_check}).fault ==
             "the health check exited with status 2");
  const auto pid = pids_in("pids")[0];
  caf::anon_send(running.at(at::hooks("n2").path), KillHook{Hook::prolog, attempt.attempt});
  BOOST_TEST(answer_to<HookResult>(first).fault == "the prolog was stopped before its end");
  BOOST_TEST(answer_to<HookResult>(second).fault == "the prolog was stopped before its end");
  BOOST_TEST((!is_alive(pid) && pids_in("pids").size() == 1));
}

BOOST_AUTO_TEST_CASE(a_hook_dies_with_its_actor) {
  config.hooks.epilog = program("echo $$ >pid; " + gate);
  send(at::hooks("n2"), RunHook{Hook::epilog, attempt});
  const auto pid = pids_in("pid")[0];
  caf::anon_send(running.at(at::hooks("n2").path), Crash{});
  BOOST_TEST(eventually([&] { return !is_alive(pid); }));
}

BOOST_AUTO_TEST_CASE(the_submit_hook_reads_and_changes_a_job) {
  const Vet vet{attempt.owner, std::make_shared<api::Submit>(api::Submit{.spec = {.name = "a"}})};
  BOOST_TEST(std::get<Vetted>(ask(at::submit_filter(), vet)).spec.name == "a");
  config.hooks.submit =
      program(R"(sed 's/"name":"a"/"name":"b"/'; echo "hi $TROUPE_JOB_USER" >&2)");
  const auto vetted = std::get<Vetted>(ask(at::submit_filter(), vet));
  BOOST_TEST(vetted.spec.name == "b");
  BOOST_TEST(vetted.warnings == std::vector{"hi ada"s});
  config.hooks.submit = program(gate);
  config.timeouts.hook = 100ms;
  BOOST_TEST(std::get<Refusal>(ask(at::submit_filter(), vet))
                 .message.starts_with("the submit hook did not end within 100ms"));
}

BOOST_AUTO_TEST_CASE(resume_gets_a_token_that_stays_until_it_expires) {
  auto& pool = config.power["cloud"];
  pool.resume = pool.suspend = program(
      "echo \"$# $1\" >told; printf %s \"$TROUPE_TOKEN_FILE\" >path; "
      "printf %s \"$SLURM_RESUME_FILE\" >list");
  pool.resume_timeout = 50ms;
  const SwitchPower boot{"cloud", PowerAction::resume, {"c10", "c2", "c1"}};
  BOOST_TEST(ask(at::power_provider(), boot)
                 .fault.starts_with("the resume program was not started, for want of a token"));

  start({at::authority().path, "authority",
         [](Birth birth) { return spawn<PretendAuthority>(std::move(birth)); }});
  pool.resume_timeout = 10min;
  BOOST_TEST(ask(at::power_provider(), boot).fault == "");
  BOOST_TEST(scratch.read("told") == "1 c[1-2,10]\n");
  const auto file = scratch.read("path");
  BOOST_TEST((fs::status(file).permissions() == fs::perms{0600}));
  const auto list = scratch.read("list");
  BOOST_TEST(read_file(list) ==
             R"({"all_nodes":"c[1-2,10]","all_nodes_resume":"c[1-2,10]","jobs":[]})"
             "\n");

  start(controller_programs(settings));
  BOOST_TEST(ask(at::power_provider(), SwitchPower{"cloud", PowerAction::suspend, {"c1"}}).fault ==
             "");
  BOOST_TEST(scratch.read("told") + scratch.read("path") == "1 c1\n");
  BOOST_TEST(read_file(file) == "c10+c2+c1 for 11m\n");
  outside.skew = 11min - 200ms;
  start(controller_programs(settings));
  BOOST_TEST(eventually([&] { return !fs::exists(file) && !fs::exists(list); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
