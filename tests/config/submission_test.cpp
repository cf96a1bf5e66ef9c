#include <csignal>

#include "protocol/records/json.hpp"
#include "protocol/records/limits.hpp"
#include "submitting.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;
using config::DefaultOutput;

BOOST_AUTO_TEST_SUITE(submission)

BOOST_AUTO_TEST_CASE(a_bare_command_gets_the_defaults) {
  const auto job = submit({"--", "/bin/echo", "--name", "x"});
  BOOST_TEST(job.spec.name == "echo");
  BOOST_TEST(job.payload.script == "");
  BOOST_TEST(join(job.payload.tasks.at(0).command, " ") == "/bin/echo --name x");
  BOOST_TEST(to_json(job.spec.demand) == to_json(Demand{.chunks = {Chunk{}}}));
  BOOST_TEST(job.spec.streams.folder == "/home/ada");
  BOOST_TEST(job.spec.streams.output == "troupe-%j.out");
  BOOST_TEST(job.spec.streams.umask == 027U);
  BOOST_TEST(job.spec.labels.size() == 2U);
  BOOST_TEST(job.spec.labels.at("submit.host") == "login");
  BOOST_TEST(to_json(job.reading) == to_json(config::Reading{}));
  BOOST_TEST(warnings_of(job) == "");
}

BOOST_AUTO_TEST_CASE(options_reach_their_fields) {
  const auto job = submit_command({"--name=é",
                                   "--cpus",
                                   "0.5",
                                   "--memory=1.5G",
                                   "--time=1:30:00",
                                   "--priority",
                                   "-5",
                                   "--hold",
                                   "--begin=10m",
                                   "--retries=3",
                                   "--retry-delay=2s",
                                   "--no-requeue",
                                   "--signal=USR2@1m",
                                   "--stop-after-disconnect=5m",
                                   "--partition=p",
                                   "--account=a",
                                   "--qos=q",
                                   "--array=1-3",
                                   "--chdir=./run/",
                                   "--input=i",
                                   "--error=e",
                                   "--key=k",
                                   "--exclusive",
                                   "--dry-run",
                                   "--json"});
  const Policies expected{.partition = "p",
                          .account = "a",
                          .qos = "q",
                          .priority = -5,
                          .hold = true,
                          .begin = noon + 10min,
                          .time_limit = 90min,
                          .warning = WarningSignal{SIGUSR2, 1min, SignalTarget::all},
                          .retries = 3,
                          .retry_delay = 2s,
                          .requeue = false,
                          .stop_after_disconnect = 5min};
  BOOST_TEST(to_json(job.spec.policies) == to_json(expected));
  BOOST_TEST(to_json(job.spec.streams) ==
             to_json(Streams{"/home/ada/run", "i", "troupe-%A_%a.out", "e", false, 027}));
  BOOST_TEST(job.spec.name == "é");
  BOOST_TEST(job.spec.demand.chunks.at(0).each.millicpus == 500);
  BOOST_TEST(job.spec.demand.per_node.memory_bytes == 1536 * mib);
  BOOST_TEST((job.spec.demand.exclusive && job.dry_run && job.json && job.key == "k"));
}

BOOST_AUTO_TEST_CASE(policy_options_read_alike_in_both_dialects) {
  for (const auto& job :
       {submit_command({"--reservation=r", "--licenses=cad:2,lint", "--gpus=A100:2", "--nice=3",
                        "--priority=10"}),
        sbatch("--reservation=r -L cad:2,lint --gres=gpu:A100:2 --nice=3 --priority=10")}) {
    BOOST_TEST(job.spec.policies.reservation == "r");
    BOOST_TEST(job.spec.policies.priority == 7);
    BOOST_TEST(to_text(Resources{.counted = job.spec.demand.licenses}) == "0 CPUs, 2 cad, 1 lint");
    BOOST_TEST(to_text(job.spec.demand.per_node) == "0 CPUs, 2 gpu, 2 gpu:a100");
    BOOST_TEST(warnings_of(job) == "");
  }
  BOOST_TEST(submit_command({"--priority=-2147483647", "--nice=9"}).spec.policies.priority ==
             -INT32_MAX);
}

BOOST_AUTO_TEST_CASE(nodes_spread_the_tasks_and_every_piece_keeps_the_constraints) {
  const auto demand = [](Words options) { return submit_command(std::move(options)).spec.demand; };
  const std::vector<Constraint> rules{{"rack", {"r1"}, true}, {"name", {"n1", "n2", "n3"}}};
  const Demand spread{.chunks = {{1, 3, {6000}, rules}, {1, 2, {4000}, rules}},
                      .per_node = {.memory_bytes = gib},
                      .arrangement = Arrangement::scatter};
  BOOST_TEST(to_json(demand({"--nodes=2", "--tasks=5", "--cpus=2", "--memory=1G", "--node=n[1-3]",
                             "--constraint=rack!=r1"})) == to_json(spread));
  BOOST_TEST(to_json(demand({"--tasks=5"})) == to_json(Demand{.chunks = {{.count = 5}}}));
  BOOST_TEST(to_json(demand({"--nodes=3"})) ==
             to_json(Demand{.chunks = {{.count = 3}}, .arrangement = Arrangement::scatter}));
}

BOOST_AUTO_TEST_CASE(the_command_line_beats_troupe_lines_which_beat_sbatch_lines) {
  const auto job = submit_script(
      "#!/bin/sh\n#TROUPE --name mine --cpus 3\n#SBATCH -J theirs -c 2 -t 5 --mem-per-cpu=1G\n"
      "#SBATCH --gres=gpu:a100:4\n",
      {"--cpus=4", "--memory=2G", "--gpus=1", "--time=unlimited"});
  BOOST_TEST(job.spec.name == "mine");
  BOOST_TEST(to_text(job.spec.demand.chunks.at(0).each) == "4 CPUs");
  BOOST_TEST(to_text(job.spec.demand.per_node) == "0 CPUs, 2G of memory, 1 gpu");
  BOOST_TEST(!job.spec.policies.time_limit);
  BOOST_TEST(job.spec.labels.at("env.SLURM_CPUS_PER_TASK") == "4");
  BOOST_TEST(!job.spec.labels.contains("env.SLURM_MEM_PER_CPU"));
}

BOOST_AUTO_TEST_CASE(words_after_the_script_are_its_own) {
  const auto job = submit({"bin/a.sh", "--hold", "x"}, {{"bin/a.sh", "#!/bin/sh\n"}});
  BOOST_TEST(job.spec.name == "a.sh");
  BOOST_TEST(!job.spec.policies.hold);
  BOOST_TEST(join(job.payload.tasks.at(0).command, " ") == "--hold x");
  BOOST_TEST(job.spec.labels.at("submit.script") == "/home/ada/bin/a.sh");
  BOOST_TEST(submit({"-"}, {{"-", "#!/bin/sh\n"}}).spec.name == "stdin");
}

BOOST_AUTO_TEST_CASE(only_the_command_line_takes_output_from_the_caller) {
  const Files files{{"a", "#!/bin/sh\n#SBATCH -o out -e err\n"}};
  const auto job = submit({"a"}, files, DefaultOutput::caller);
  BOOST_TEST(job.spec.streams.output + job.spec.streams.error == "");
  BOOST_TEST(has(warnings_of(job), "a:2: warning: -o: has no effect"));
  BOOST_TEST(submit({"--output=x", "a"}, files, DefaultOutput::caller).spec.streams.output == "x");
}

BOOST_AUTO_TEST_CASE(the_callers_descriptors_are_relayed_or_warned_of) {
  const auto relayed = [](Words words) {
    words.insert(words.end(), {"--", "true"});
    const auto job = submit(words, {}, DefaultOutput::caller);
    return job.spec.streams.output + ',' + job.spec.streams.error + ',' +
           std::to_string(job.relayed.output.value_or(-1)) + ',' +
           std::to_string(job.relayed.error.value_or(-1));
  };
  BOOST_TEST(relayed({}) == ",,1,2");
  BOOST_TEST(relayed({"--output=//dev/./stdout"}) == ",,1,2");
  BOOST_TEST(relayed({"--output=/dev/fd/63", "--error=/proc/self/fd/1"}) == ",,63,1");
  BOOST_TEST(relayed({"--output=x"}) == "x,,-1,-1");
  BOOST_TEST(relayed({"--error=dev/stderr"}) == ",dev/stderr,1,-1");
  BOOST_TEST(relayed({"--output=x", "--error=/dev/fd/2"}) == "x,/dev/stderr,-1,2");

  const auto queued = sbatch("-o /dev/stdout -e /dev/stderr -i /dev/stdin");
  BOOST_TEST(queued.spec.streams.output == "slurm-%j.out");
  BOOST_TEST(queued.spec.streams.error + queued.spec.streams.input == "");
  BOOST_TEST(queued.warnings.size() == 3U);
  BOOST_TEST(has(warnings_of(queued), "job.sh:2: warning: -o: a queued job cannot write"));
  BOOST_TEST(warnings_of(sbatch("-e /dev/stdout")) == "");
}

BOOST_AUTO_TEST_CASE(variables_replace_the_callers) {
  BOOST_TEST(environment_of(submit_command({"--env=COLOUR=a=b", "--env", "EMPTY="})) ==
             "COLOUR=a=b EMPTY= HOME=/home/ada PATH=/opt/bin SLURM_CONF=/etc/s");
}

BOOST_AUTO_TEST_CASE(mistakes_name_the_option_and_the_remedy) {
  CHECK_REFUSED(submit_command({"--time", "30"}), "--time: '30' needs a unit: 30s, 30m or 30h");
  CHECK_REFUSED(submit_command({"--time=1:30"}), "hours or minutes");
  CHECK_REFUSED(submit_command({"--memory=512"}), "--memory: expected a size with its unit");
  CHECK_REFUSED(submit_command({"--cpus=0"}), "--cpus: expected");
  CHECK_REFUSED(submit_command({"--name"}), "--name: needs a value");
  CHECK_REFUSED(submit_command({"--hold=no"}), "--hold: takes no value");
  CHECK_REFUSED(submit_command({"--retrys=1"}), "did you mean --retries?");
  CHECK_REFUSED(submit_command({"--env==x"}), "NAME=value");
  CHECK_REFUSED(submit({}), "name a script");
  CHECK_REFUSED(submit({"--"}), "name a command");
  CHECK_REFUSED(submit({"hostname"}), "cannot read hostname; to run a command, put -- before it");
  CHECK_REFUSED(submit_script("#!/bin/sh\n\n#TROUPE --time 5\n"), "job.sh:3: --time:");
}

BOOST_AUTO_TEST_CASE(limits_are_enforced) {
  const auto over = [](size_t limit) { return std::string(limit + 1, 'x'); };
  CHECK_REFUSED(submit_command({"--name", over(limits::name_bytes)}), "1024 bytes");
  CHECK_REFUSED(submit_command({"--key", over(limits::key_bytes)}), "256 bytes");
  CHECK_REFUSED(submit_command({"--retries=101"}), "to 100");
  CHECK_REFUSED(submit_command({"--comment", over(limits::spec_bytes)}), "at most 512K");
  CHECK_REFUSED(submit_command({"--env", "A=" + over(limits::environment_bytes)}), "at most 2M");
  CHECK_REFUSED(submit({"--", over(limits::command_bytes)}), "at most 2M");
  CHECK_REFUSED(submit_script(over(limits::script_bytes)), "at most 8M");
}

BOOST_AUTO_TEST_CASE(help_needs_nothing_else) {
  BOOST_TEST(submit({"--cpus=bad", "-h"}).help);
  BOOST_TEST(has(config::submission_options_help(), "  --cpus N  "));
  BOOST_TEST(has(config::update_options_help(), "  --max-running N  "));
}

BOOST_AUTO_TEST_CASE(an_update_sets_only_what_is_named) {
  const auto update = [](const Words& words) { return to_json(config::read_update(words, noon)); };
  BOOST_TEST(
      update({"--time=unlimited", "--dependency", "", "--max-running=0"}) ==
      to_json(command::Update{.time_limit = 0s, .dependencies = Dependencies{}, .max_running = 0}));
  BOOST_TEST(update({"--name=n", "--priority=-1", "--begin=now", "--retries=2", "--cpus=2",
                     "--memory=1G"}) == to_json(command::Update{.name = "n",
                                                                .priority = -1,
                                                                .begin = noon,
                                                                .retries = 2,
                                                                .millicpus_per_task = 2000,
                                                                .memory_bytes_per_node = gib}));
  CHECK_REFUSED(update({}), "say what to change");
  CHECK_REFUSED(update({"--time=5"}), "--time: '5' needs a unit");
  CHECK_REFUSED(update({"TimeLimit=5"}), "expected an option");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
