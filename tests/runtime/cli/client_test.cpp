#include "runtime/client/client.hpp"

#include <unistd.h>

#include <boost/test/unit_test.hpp>

#include "fake_daemon.hpp"
#include "protocol/records/frame.hpp"
#include "runtime/client/output_cursor.hpp"
#include "tests/support/as_root.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;
using namespace client;

const FakeDaemon::HangUp hang_up;
const Refusal restarting{RefusalKind::unavailable, "the store is restarting"};

auto mentions(const std::string& part) {
  return [part](const std::exception& error) {
    return std::string_view{error.what()}.find(part) != std::string_view::npos;
  };
}

}  // namespace

struct Calling {
  Scratch folder;
  Home home{folder.path()};
  Client client{home};
};

BOOST_FIXTURE_TEST_SUITE(calls, Calling)

BOOST_AUTO_TEST_CASE(a_missing_daemon_and_a_stale_socket_fail_at_once) {
  client.set_patience({.retries = 24h});
  BOOST_CHECK_EXCEPTION(client.call(api::Ping{}), NoDaemon, mentions(home.path));
  { const FakeDaemon gone{home, {hang_up}}; }
  BOOST_CHECK_EXCEPTION(client.call(api::Ping{}), NoDaemon, mentions("troupe up"));
}

BOOST_AUTO_TEST_CASE(a_submit_whose_reply_is_lost_is_repeated_with_the_same_key) {
  const FakeDaemon daemon{home, {hang_up, restarting, api::Accepted{12}}};
  BOOST_TEST(client.call(api::Submit{}).id == 12);
  client.call(api::Submit{});
  client.call(api::Submit{.key = "mine"});
  const auto submits = daemon.received<api::Submit>();
  BOOST_TEST_REQUIRE(submits.size() == 5);
  BOOST_TEST(!submits[0].key.empty());
  BOOST_TEST(submits[0].key == submits[2].key);
  BOOST_TEST(submits[0].key != submits[3].key);
  BOOST_TEST(submits[4].key == "mine");
}

BOOST_AUTO_TEST_CASE(what_must_not_happen_twice_is_not_repeated_after_a_hang_up) {
  const FakeDaemon daemon{home, {hang_up}};
  BOOST_CHECK_THROW(client.call(api::Act{{1}, command::Signal{10}}), Unanswered);
  BOOST_CHECK_THROW(client.call(api::Act{{1}, command::Requeue{}}), Unanswered);
  BOOST_CHECK_EXCEPTION(client.call(api::CrashActor{}), Unanswered, mentions("may have been done"));
  BOOST_TEST(daemon.received<api::Act>().size() == 2);
  BOOST_TEST(daemon.received<api::CrashActor>().size() == 1);
}

BOOST_AUTO_TEST_CASE(a_lasting_refusal_is_not_repeated_and_a_passing_one_not_for_ever) {
  const FakeDaemon daemon{home, {Refusal{RefusalKind::storage, "the disk is full"}, restarting}};
  client.set_patience({.retries = 20ms});
  BOOST_CHECK_EXCEPTION(client.call(api::Ping{}), Refused, mentions("the disk is full"));
  BOOST_CHECK_EXCEPTION(client.call(api::Ping{}), Refused, mentions("restarting"));
}

BOOST_AUTO_TEST_CASE(a_silent_daemon_leaves_the_key_to_try_again_with) {
  const FakeDaemon daemon{home, {FakeDaemon::StaySilent{}}};
  client.set_patience({.answer = 20ms, .retries = 0s});
  BOOST_CHECK_EXCEPTION(client.call(api::Submit{.key = "k1"}), Unanswered, mentions("--key k1"));
}

BOOST_AUTO_TEST_CASE(a_submit_that_may_have_been_passed_on_leaves_the_key_too) {
  const FakeDaemon daemon{home, {restarting}};
  client.set_patience({.retries = 0s});
  BOOST_CHECK_EXCEPTION(client.call(api::Submit{.key = "k1"}), Refused, mentions("--key k1"));
}

BOOST_AUTO_TEST_CASE(a_restart_is_ridden_out_and_announced_once) {
  std::optional<FakeDaemon> daemon;
  const auto start = [&](int32_t pid, size_t hang_ups) {
    std::vector<FakeDaemon::Reaction> reactions(hang_ups, hang_up);
    reactions.emplace_back(api::DaemonInfo{.pid = pid});
    daemon.emplace(home, reactions);
  };
  int outages = 0;
  client.set_patience({.on_outage = [&](const std::string&) { start(++outages + 1, 2); }});
  start(1, 0);
  BOOST_TEST(client.call(api::Ping{}).pid == 1);
  daemon.reset();
  BOOST_TEST(client.call(api::Ping{}).pid == 2);
  BOOST_TEST(outages == 1);
}

BOOST_AUTO_TEST_CASE(a_refusal_of_the_whole_connection_is_passed_on) {
  const Refusal crowded{RefusalKind::over_limit, "too many connections"};
  const FakeDaemon daemon{home, {FakeDaemon::RawBytes{response_frame(0, crowded)}}};
  BOOST_CHECK_EXCEPTION(client.call(api::Ping{}), Refused, mentions("too many connections"));
}

BOOST_AUTO_TEST_CASE(nonsense_is_an_error) {
  const FakeDaemon daemon{home,
                          {api::Done{}, FakeDaemon::RawBytes{"HTTP/1.1 400 Bad Request\r\n"}}};
  BOOST_CHECK_EXCEPTION(client.call(api::Ping{}), std::exception, mentions("wrong kind"));
  BOOST_CHECK_EXCEPTION(client.call(api::Ping{}), std::exception, mentions("protocol"));
}

BOOST_AUTO_TEST_CASE(large_frames_pass_and_oversized_ones_are_never_sent) {
  const std::string megabytes(3 << 20, 'x');
  const FakeDaemon daemon{home, {api::Accepted{1, {megabytes}}}};
  BOOST_TEST((client.call(api::Submit{.payload = {megabytes}}).warnings.at(0) == megabytes));
  const api::Submit oversized{.payload = {std::string(limits::frame_bytes, 'x')}};
  BOOST_CHECK_EXCEPTION(client.call(oversized), Refused, mentions("16M"));
  BOOST_TEST(daemon.received<api::Submit>().size() == 1);
}

BOOST_AUTO_TEST_CASE(no_environment_goes_to_another_users_daemon,
                     *boost::unit_test::precondition(as_root)) {
  constexpr uid_t stranger = 65534;
  std::filesystem::permissions(folder.path(), std::filesystem::perms::all);
  BOOST_TEST_REQUIRE(::seteuid(stranger) == 0);
  const FakeDaemon daemon{home, {api::NodeList{}}};
  BOOST_TEST_REQUIRE(::seteuid(0) == 0);
  BOOST_CHECK_EXCEPTION(client.call(api::Submit{}), std::exception,
                        mentions("neither you nor root"));
  BOOST_CHECK_NO_THROW(client.call(api::ListNodes{}));
  BOOST_TEST(daemon.received<api::Submit>().empty());
}

BOOST_AUTO_TEST_CASE(output_goes_on_in_a_shared_file_and_starts_afresh_in_a_kept_stream) {
  for (const std::string path : {"/data/out", ""}) {
    const FakeDaemon daemon{home, [&](const api::Request& request) {
                              const auto& read = std::get<api::ReadOutput>(request);
                              const std::string kept = read.attempt == 1 ? "one " : "three";
                              const auto whole = path.empty() ? kept : "one three";
                              return OutputChunk{whole.substr(read.offset, 3)};
                            }};
    const std::vector steps{Step{.output_path = path}};
    const Job job{.attempts = {{.number = 1, .steps = steps, .outcome = Outcome{}},
                               {.number = 2, .outcome = Outcome{}},
                               {.number = 3, .steps = steps}}};
    OutputCursor cursor{OutputStream::out, 1};
    std::string seen;
    for (std::string bytes; !(bytes = cursor.peek(client, job)).empty(); seen += bytes) {
      cursor.advance(bytes.size());
    }
    BOOST_TEST(seen == "one three");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
