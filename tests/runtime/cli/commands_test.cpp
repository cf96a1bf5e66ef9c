#include <csignal>

#include "commanding.hpp"
#include "runtime/cli/views/shell.hpp"
#include "runtime/cli/views/table.hpp"

namespace troupe::test {

BOOST_FIXTURE_TEST_SUITE(commands, Commanding)

BOOST_AUTO_TEST_CASE(help_needs_no_daemon) {
  BOOST_TEST(troupe({}) == 0);
  BOOST_TEST(holds(out, "actor crash"));
  for (const std::string name :
       {"down", "submit", "run", "wait", "jobs", "logs", "update", "node"}) {
    BOOST_TEST(troupe({name, "--help"}) == 0);
    BOOST_TEST(holds(out, "Usage: troupe " + name), out);
  }
  BOOST_TEST(troupe({"help", "config", "check"}) == 0);
  BOOST_TEST(holds(out, "Usage: troupe config check"), out);
}

BOOST_AUTO_TEST_CASE(a_wrong_command_line_gets_a_remedy) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"sumbit"}, "did you mean `submit`"},
      {{"actor", "kill"}, "`actor crash`"},
      {{"show"}, "troupe show --help"},
      {{"cancel", "12", "twelve"}, "'twelve' is not a job id"},
      {{"jobs", "--state", "done"}, "succeeded"},
      {{"node", "drain", "n[2-1]"}, "such as n1,n2"},
      {{"node", "drain", "n1", "--deadline", "5"}, "--deadline: expected a duration"},
      {{"node", "log-level", "n1", "loud"}, "debug, info"},
      {{"node", "token", "--names", ""}, "at least one node"},
      {{"node", "token", "--expires", "0s"}, "more than 0"},
      {{"update", "12"}, "troupe update 12 --time"},
      {{"run", "--array", "1-2", "--", "true"}, "troupe submit"}};
  for (const auto& [words, remedy] : cases) {
    BOOST_TEST(troupe(words) == 2);
    BOOST_TEST((err.starts_with("troupe: ") && holds(err, remedy)), err);
    BOOST_TEST(out == "");
  }
}

BOOST_AUTO_TEST_CASE(files_are_read_without_a_daemon_and_faulted_by_line) {
  const auto good = folder.write("good.sh", "#!/bin/sh\n#SBATCH -J fit --mail-type=END\n");
  BOOST_TEST(troupe({"--json", "submit", "--dry-run", good}) == 0);
  BOOST_TEST(Json::parse(out)["name"] == "fit");
  BOOST_TEST(err.starts_with(good.string() + ":2:"), err);

  const auto bad = folder.write("bad.toml", "[timeouts]\nkil = \"1s\"\n");
  BOOST_TEST(troupe({"config", "check", bad}) == 1);
  BOOST_TEST(err.starts_with(bad.string() + ":2:"), err);
}

BOOST_AUTO_TEST_CASE(the_shown_configuration_reads_back_the_same) {
  const ClusterConfig config{{.heartbeat = 1250ms, .lost = 3601s}, {{"ada", "o\"neil"}}};
  const FakeDaemon daemon{home, {api::DaemonInfo{.config = config}}};
  troupe({"config", "show"});
  BOOST_TEST(troupe({"config", "check", folder.write("shown.toml", out)}) == 0, err);
  BOOST_TEST(holds(out, hash_of(config)));
}

BOOST_AUTO_TEST_CASE(the_doctor_says_to_wait_for_a_daemon_that_is_starting) {
  const FakeDaemon daemon{home, {Refusal{RefusalKind::unavailable, "the daemon is starting"}}};
  BOOST_TEST(troupe({"doctor"}) == 1);
  BOOST_TEST(holds(out, "the daemon is starting\n  To do: wait"), out);
}

BOOST_AUTO_TEST_CASE(down_waits_for_a_daemon_that_is_starting) {
  std::vector<FakeDaemon::Reaction> answers(
      15, Refusal{RefusalKind::unavailable, "the daemon is starting"});
  answers.emplace_back(Refusal{RefusalKind::forbidden, "it has started"});
  const FakeDaemon daemon{home, answers};
  troupe({"down"});
  BOOST_TEST(holds(err, "it has started"), err);
}

BOOST_AUTO_TEST_CASE(submit_prints_the_id_alone) {
  const FakeDaemon daemon{home, {api::Accepted{12, {"no cgroups"}}}};
  BOOST_TEST(troupe({"submit", "--", "tool", "--json"}) == 0);
  BOOST_TEST(out == "12\n");
  BOOST_TEST(err == "troupe: warning: no cgroups\n");
  BOOST_TEST(daemon.received<api::Submit>().at(0).payload.tasks.at(0).command.back() == "--json");
  troupe({"submit", "--json", "--", "true"});
  BOOST_TEST(Json::parse(out) == (Json{{"id", "12"}}));
}

BOOST_AUTO_TEST_CASE(show_times_the_stages_and_sums_the_attempts) {
  auto view = ended_job(12, failure);
  view.job.attempts.emplace_back(view.job.attempts.front()).number = 2;
  view.job.spec.policies.partition = "main";
  const FakeDaemon daemon{home, {view}};
  troupe({"show", "12", "--json"});
  const auto job = Json::parse(out);
  BOOST_TEST(job["id"] == "12");
  BOOST_TEST(job["partition"] == "main");
  BOOST_TEST(job["exit_code"] == 3);
  BOOST_TEST(job["usage"] == (Json{{"cpu_seconds", 3}, {"peak_memory_bytes", 4096}}));
  BOOST_TEST(job["attempts"][0]["stages"][1]["seconds"] == 0.25);
  BOOST_TEST(job["attempts"][0]["stages"][2]["seconds"] == 7.75);
  troupe({"show", "12"});
  BOOST_TEST(holds(out, "Attempt 2 on n1: failed, exit code 3 (exited with 3)"), out);
}

BOOST_AUTO_TEST_CASE(jobs_joins_pages_and_counts_every_state_of_an_array) {
  const api::JobView array{
      .job = {.id = 20, .spec = {.name = "\x1b[2J", .array = ArraySpec{{{1, 5}}}}},
      .wait = {.reason = WaitReason::held},
      .tally = ArrayTally{{{"pending", 5}}}};
  const FakeDaemon daemon{home,
                          {api::JobPage{{ended_job(12, success)}, 12}, api::JobPage{{array}}}};
  troupe({"jobs", "--all", "--json"});
  const auto jobs = Json::parse(out);
  BOOST_TEST(daemon.received<api::ListJobs>().at(1).after == 12);
  BOOST_TEST(jobs.at(0)["array"].is_null());
  BOOST_TEST(jobs.at(1)["array"]["total"] == 5);
  BOOST_TEST(jobs.at(1)["array"]["lost"] == 0);
  BOOST_TEST(jobs.at(1)["exit_code"].is_null());
  troupe({"jobs"});
  BOOST_TEST((holds(out, "\\x1b[2J") && holds(out, "held; 5 pending")), out);
}

BOOST_AUTO_TEST_CASE(jobs_shows_the_same_table_from_lines_as_from_an_older_daemons_whole_jobs) {
  const auto job = ended_job(12, failure);
  const FakeDaemon daemon{home, {api::JobPage{.lines{job.line()}}, api::JobPage{{job}}}};
  troupe({"jobs", "--all"});
  const auto from_lines = out;
  BOOST_TEST(daemon.received<api::ListJobs>().at(0).as_lines);
  BOOST_TEST((holds(out, "failed") && holds(out, "n1") && holds(out, "exited with 3")), out);
  troupe({"jobs", "--all"});
  BOOST_TEST(out == from_lines);
}

BOOST_AUTO_TEST_CASE(wait_names_each_failure_and_exits_with_the_first) {
  const std::array outcomes{success, failure, Outcome{.state = JobState::lost, .detail = "gone"}};
  const FakeDaemon daemon{home, [&](const api::Request& request) {
                            const auto id = std::get<api::AwaitJob>(request).job.id;
                            return ended_job(id, outcomes.at(id - 1));
                          }};
  BOOST_TEST(troupe({"wait", "1"}) == 0);
  BOOST_TEST(troupe({"wait", "1", "2", "3"}) == 3);
  BOOST_TEST(err == "troupe: job 2 failed: exited with 3\ntroupe: job 3 was lost: gone\n");
}

BOOST_AUTO_TEST_CASE(an_act_goes_on_after_a_refusal) {
  const FakeDaemon daemon{home, {Refusal{RefusalKind::not_found, "no job 1"}, api::Done{}}};
  BOOST_TEST(troupe({"signal", "1", "2_5", "USR1", "--json"}) == 1);
  BOOST_TEST(err == "troupe: no job 1\n");
  BOOST_TEST(Json::parse(out).at(1)["done"] == true);
  const auto last = daemon.received<api::Act>().at(1);
  BOOST_TEST(to_text(last.job) == "2_5");
  BOOST_TEST(std::get<command::Signal>(last.command).signal == SIGUSR1);
}

BOOST_AUTO_TEST_CASE(run_drains_both_streams_after_the_end) {
  const FakeDaemon daemon{home, [](const api::Request& request) -> api::Response {
                            if (std::holds_alternative<api::Submit>(request))
                              return api::Accepted{1};
                            const auto* read = std::get_if<api::ReadOutput>(&request);
                            if (read == nullptr) return ended_job(1, failure);
                            const std::string all =
                                read->stream == OutputStream::out ? "results\n" : "oh\n";
                            return OutputChunk{all.substr(read->offset, 2)};
                          }};
  BOOST_TEST(troupe({"run", "--", "tool"}) == 3);
  BOOST_TEST(out == "results\n");
  BOOST_TEST(err == "oh\n");
}

BOOST_AUTO_TEST_CASE(run_does_not_succeed_if_output_went_missing) {
  const Refusal unreadable{RefusalKind::storage, "the spool is gone"};
  const FakeDaemon daemon{home, {api::Accepted{1}, ended_job(1, success), unreadable}};
  BOOST_TEST(troupe({"run", "--", "tool"}) == 1);
  BOOST_TEST(holds(err, "the spool is gone"));
}

BOOST_AUTO_TEST_CASE(tables_align_by_what_a_terminal_shows) {
  cli::Table table{{"NAME", "STATE", "NOTE"}};
  table.add({"名前です", "up", ""});
  table.add({"café\n", "", "late"});
  BOOST_TEST(table.text() ==
             "NAME      STATE  NOTE\n"
             "名前です  up\n"
             "café\\x0a         late\n");
  BOOST_TEST(cli::shortened("名前です", 6) == "名前…");
  BOOST_TEST(cli::shortened("exact", 5) == "exact");
}

BOOST_AUTO_TEST_CASE(words_are_quoted_for_a_shell_only_if_need_be) {
  BOOST_TEST(cli::shell_words({"/bin/x", "", "it's $HOME"}) == R"(/bin/x '' 'it'\''s $HOME')");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
