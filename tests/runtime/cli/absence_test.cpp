// Following a job while its node or the controller is away.

#include "commanding.hpp"
#include "runtime/cli/output_follower.hpp"

namespace troupe::test {
namespace {

const Refusal node_away{RefusalKind::unavailable, "node n1 is silent"};

api::JobView running_job() {
  auto view = ended_job(1, success);
  view.job.state = JobState::running;
  view.job.outcome = view.job.attempts.front().outcome = std::nullopt;
  return view;
}

api::JobView job_that_ran_again() {
  auto view = ended_job(1, success);
  auto& attempts = view.job.attempts;
  attempts.push_back(attempts.front());
  attempts.back().number = 2;
  attempts.front().outcome = Outcome{.state = JobState::lost, .detail = "n1 fell silent"};
  return view;
}

OutputChunk part_of(const std::string& output, const api::ReadOutput& read) {
  return {read.stream == OutputStream::out ? output.substr(read.offset) : ""};
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(absence, Commanding)

BOOST_AUTO_TEST_CASE(wait_outlasts_the_controller_and_says_so_once) {
  std::optional<client::Deadline> back;
  const FakeDaemon daemon{home, [&](const api::Request&) -> api::Response {
                            if (!back) back.emplace(1600ms);
                            if (back->has_passed()) return ended_job(1, success);
                            return Refusal{RefusalKind::unavailable, "the controller is away"};
                          }};
  BOOST_TEST(troupe({"wait", "1"}) == 0);
  BOOST_TEST(err ==
             "troupe: the controller is away; jobs go on, so waiting up to 30m for it to return\n");
}

BOOST_AUTO_TEST_CASE(logs_fails_with_the_reason) {
  const FakeDaemon daemon{home, {running_job(), node_away}};
  BOOST_TEST(troupe({"logs", "1"}) == 1);
  BOOST_TEST(err == "troupe: node n1 is silent\n");
}

BOOST_AUTO_TEST_CASE(logs_follows_on_once_the_node_is_back) {
  bool is_back = false;
  const FakeDaemon daemon{home, [&](const api::Request& request) -> api::Response {
                            is_back = is_back || std::holds_alternative<api::AwaitJob>(request);
                            const auto* read = std::get_if<api::ReadOutput>(&request);
                            if (read == nullptr) return ended_job(1, success);
                            if (!is_back) return node_away;
                            return part_of("all\n", *read);
                          }};
  BOOST_TEST(troupe({"logs", "-f", "1"}) == 0);
  BOOST_TEST(out == "all\n");
  BOOST_TEST(err == "troupe: waiting for the output of job 1: node n1 is silent\n");
}

BOOST_AUTO_TEST_CASE(run_leaves_a_lost_attempt_behind) {
  for (const auto& refusal : {node_away, Refusal{RefusalKind::not_found, "the spool is new"}}) {
    int looks = 0;
    const FakeDaemon daemon{home, [&](const api::Request& request) -> api::Response {
                              if (std::holds_alternative<api::Submit>(request)) {
                                return api::Accepted{1};
                              }
                              const auto* read = std::get_if<api::ReadOutput>(&request);
                              if (read == nullptr) {
                                return ++looks == 1 ? running_job() : job_that_ran_again();
                              }
                              if (read->attempt == 1) return refusal;
                              return part_of("second\n", *read);
                            }};
    BOOST_TEST(troupe({"run", "--", "tool"}) == 0, err);
    BOOST_TEST(out == "second\n");
    BOOST_TEST(holds(err, "attempt 1 of job 1 was lost, and it runs again: n1 fell silent"), err);
    BOOST_TEST(holds(err, refusal.message), err);
  }
}

BOOST_AUTO_TEST_CASE(gaps_are_named_apart_from_the_data_and_fail_the_command) {
  auto view = ended_job(1, success);
  view.job.attempts.front().usage.output_bytes = 20;
  const FakeDaemon daemon{home, [&](const api::Request& request) -> api::Response {
                            if (std::holds_alternative<api::Submit>(request)) {
                              return api::Accepted{1};
                            }
                            const auto* read = std::get_if<api::ReadOutput>(&request);
                            if (read == nullptr) return view;
                            if (read->stream == OutputStream::err) return OutputChunk{};
                            if (read->offset == 2) return OutputChunk{.missing = 5};
                            return OutputChunk{read->offset <= 7 ? "ab" : ""};
                          }};
  using Words = std::vector<std::string>;
  for (const auto& words :
       {Words{"run", "--", "tool"}, Words{"logs", "1"}, Words{"logs", "-f", "1"}}) {
    BOOST_TEST(troupe(words) == 1);
    BOOST_TEST(out == "abab");
    BOOST_TEST(holds(err, "output of job 1 lacks 5 bytes from offset 2,"), err);
    BOOST_TEST(holds(err, "output of job 1 lacks 11 bytes from offset 9,"), err);
  }
}

BOOST_AUTO_TEST_CASE(a_node_is_awaited_without_end_only_while_the_attempt_lives) {
  const FakeDaemon daemon{home, {node_away}};
  client::Client hasty{home, {.retries = 0s}};
  const auto tries_for = [&](const api::JobView& view) {
    const Capture remarks{STDERR_FILENO};
    cli::StatusLine status;
    cli::OutputFollower output{OutputStream::out, 1, status};
    int tries = 1;
    try {
      for (; tries < 100 && output.peek(hasty, view.job).empty(); ++tries) continue;
    } catch (const client::Refused&) {
      return tries;
    }
    return 0;
  };
  BOOST_TEST(tries_for(running_job()) == 0);
  BOOST_TEST(tries_for(ended_job(1, success)) == 15);
  BOOST_TEST(tries_for(ended_job(1, {.state = JobState::lost})) == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
