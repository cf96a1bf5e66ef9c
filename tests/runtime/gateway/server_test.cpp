#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <set>

#include "fixture.hpp"
#include "runtime/gateway/socket/request_weight.hpp"
#include "tests/support/as_root.hpp"
#include "tests/support/property.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

const api::ListNodes question;

api::Submit bulky_request(size_t bytes) { return {.payload = {.script = std::string(bytes, '#')}}; }
OutputChunk bulky_answer(size_t bytes) { return {std::string(bytes, 'x')}; }

std::set<int> inheritable_descriptors() {
  std::set<int> found;
  for (int fd = 0; fd < 256; ++fd) {
    if (::fcntl(fd, F_GETFD) == 0) found.insert(fd);
  }
  return found;
}

/// Lowers the limit on open files to `spare` more than are open.
struct DescriptorLimit {
  explicit DescriptorLimit(int spare) {
    ::getrlimit(RLIMIT_NOFILE, &usual);
    const int lowest_free = Fd{::open("/", O_PATH | O_CLOEXEC)}.get();
    const rlimit lowered{static_cast<rlim_t>(lowest_free + spare), usual.rlim_max};
    BOOST_REQUIRE(::setrlimit(RLIMIT_NOFILE, &lowered) == 0);
  }
  ~DescriptorLimit() { ::setrlimit(RLIMIT_NOFILE, &usual); }

  rlimit usual{};
};

BOOST_FIXTURE_TEST_SUITE(calls, ServerFixture)

BOOST_AUTO_TEST_CASE(answers_come_in_any_order_and_name_their_request) {
  const RawClient client{home};
  client.ask(1, question);
  client.ask(2, api::ShowJob{{12}});
  BOOST_TEST(std::get<api::ShowJob>(call(1).request).job.id == 12U);
  BOOST_TEST(call(0).user.uid == ::geteuid());
  call(1).reply(api::Done{"second"});
  call(0).reply(api::Done{"first"});
  const auto frame = client.receive();
  BOOST_TEST(frame.id == 2U);
  BOOST_TEST(std::get<api::Done>(frame.response).note == "second");
  BOOST_TEST(client.receive().id == 1U);
}

BOOST_AUTO_TEST_CASE(frames_may_be_cut_anywhere) {
  const RawClient client{home};
  const auto bytes = request_frame(1, api::Ping{}) + request_frame(2, api::Ping{});
  check_property([&] {
    const auto cut = *rc::gen::resize(100, rc::gen::inRange<size_t>(1, bytes.size()));
    client.send(bytes.substr(0, cut));
    RC_ASSERT(serves_others());
    client.send(bytes.substr(cut));
    RC_ASSERT(client.receive().id == 1U);
    RC_ASSERT(client.receive().id == 2U);
  });
}

BOOST_AUTO_TEST_CASE(a_client_that_has_finished_writing_still_gets_its_answer) {
  const RawClient client{home};
  client.ask(1, bulky_request(limits::script_bytes));
  ::shutdown(client.fd(), SHUT_WR);
  call(0).reply(bulky_answer(limits::script_bytes));
  BOOST_TEST(std::get<OutputChunk>(client.receive().response).bytes.size() == limits::script_bytes);
  BOOST_TEST(eventually([&] { return client.is_hung_up(); }));
}

BOOST_AUTO_TEST_CASE(a_dropped_call_is_told_to_try_again) {
  const RawClient client{home};
  client.ask(1, question);
  call(0);
  forget_calls();
  client.refusal(1, RefusalKind::unavailable);
}

BOOST_AUTO_TEST_CASE(an_answer_may_outlive_its_client_and_the_server) {
  RawClient{home}.ask(1, question);
  RawClient{home}.ask(1, question);
  call(0).reply(api::Done{});
  BOOST_TEST(serves_others());
  const auto late = call(1);
  server.reset();
  BOOST_CHECK_NO_THROW(late.reply(api::Done{}));
}

BOOST_AUTO_TEST_CASE(stopping_sends_what_was_answered_and_removes_the_socket) {
  const RawClient client{home};
  const RawClient stalled{home};
  stalled.ask(1, question);
  call(0).reply(bulky_answer(size_t{4} << 20));
  client.ask(1, api::Shutdown{});
  call(1).reply(api::Done{});
  server.reset();
  BOOST_TEST(std::holds_alternative<api::Done>(client.receive().response));
  BOOST_TEST(!fs::exists(home.socket()));
}

BOOST_AUTO_TEST_CASE(a_stale_socket_in_a_deep_home_is_replaced) {
  server.reset();
  home.path = scratch / std::string(150, 'd');
  fs::create_directory(home.path);
  scratch.write(home.socket(), "stale");
  start({});
  BOOST_TEST(serves_others());
}

BOOST_AUTO_TEST_CASE(no_descriptor_reaches_a_child) {
  server.reset();
  const auto before = inheritable_descriptors();
  start({});
  const RawClient client{home};
  BOOST_TEST(is_served(client));
  BOOST_TEST(inheritable_descriptors() == before);
}

BOOST_AUTO_TEST_CASE(root_serves_a_nameless_user_by_number,
                     *boost::unit_test::precondition(as_root)) {
  constexpr uid_t nameless = 54321;
  fs::permissions(home.path, fs::perms{0711});
  const RawClient client;
  const pid_t child = ::fork();
  if (child == 0) ::_exit(::setuid(nameless) == 0 && client.connect(home) ? 0 : 1);
  int status = 0;
  ::waitpid(child, &status, 0);
  BOOST_REQUIRE(status == 0);
  client.ask(1, question);
  BOOST_TEST(call(0).user.uid == nameless);
  BOOST_TEST(call(0).user.name == "54321");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(bad_input, ServerFixture)

BOOST_AUTO_TEST_CASE(an_unreadable_request_is_refused_and_the_next_is_served) {
  const RawClient client{home};
  const auto refusal_of = [&](const std::string& body) {
    client.send(FrameHeader{static_cast<uint32_t>(body.size()), protocol_version, 5}.bytes() +
                body);
    return client.refusal(5, RefusalKind::invalid);
  };
  refusal_of("");
  refusal_of("\xdc\xff\xff");
  BOOST_TEST(refusal_of("\x81\xa4Warp\x80").find("Warp") != std::string::npos);
  BOOST_TEST(is_served(client));
}

BOOST_AUTO_TEST_CASE(another_version_is_refused_by_name) {
  const RawClient client{home};
  client.send(FrameHeader{.version = 77, .request_id = 1}.bytes());
  BOOST_TEST(client.refusal(0, RefusalKind::invalid).find("not 77") != std::string::npos);
  BOOST_TEST(eventually([&] { return client.is_hung_up(); }));
}

BOOST_AUTO_TEST_CASE(an_oversized_request_is_refused_before_its_body_comes) {
  const RawClient client{home};
  client.send(FrameHeader{limits::frame_bytes + 1, protocol_version, 5}.bytes());
  client.refusal(5, RefusalKind::over_limit);
  client.send(std::string(limits::frame_bytes + 1, 'x'));
  BOOST_TEST(is_served(client));
}

BOOST_AUTO_TEST_CASE(a_request_that_would_swell_when_decoded_is_refused) {
  using namespace std::string_literals;
  const RawClient client{home};
  const auto send = [&](const std::string& body) {
    client.send(FrameHeader{static_cast<uint32_t>(body.size()), protocol_version, 5}.bytes() +
                body);
  };
  // Each lists `count` tasks or words, at one byte apiece.
  const auto list_of = [](uint32_t count, char item) {
    return '\xdd' + FrameHeader{count}.bytes().substr(0, 4) + std::string(count, item);
  };
  const auto tasks = "\x81\xa6Submit\x81\xa7payload\x81\xa5tasks"s;
  const auto words = tasks + "\x91\x81\xa7" + "command";
  for (const auto& body : {tasks + list_of(most_request_records, '\x80'),
                           words + list_of(most_request_values, '\xa0'), "\xdd\xff\xff\xff\xff"s}) {
    send(body);
    BOOST_TEST(client.refusal(5, RefusalKind::over_limit).find("at most") != std::string::npos);
  }
  send(words + list_of(500'000, '\xa0'));
  BOOST_TEST(std::get<api::Submit>(call(0).request).payload.tasks.at(0).command.size() == 500'000U);
}

BOOST_AUTO_TEST_CASE(a_request_counts_against_its_user_as_decoded) {
  start({.bytes_per_user = size_t{1} << 20});
  const RawClient client{home};
  const api::Submit wordy{.payload = {.tasks = {{.command = std::vector<std::string>(20'000)}}}};
  client.ask(1, wordy);
  client.ask(2, wordy);
  client.refusal(2, RefusalKind::over_limit);
  call(0).reply(api::Done{});
  BOOST_TEST(client.receive().id == 1U);
  client.ask(3, wordy);
  BOOST_TEST(std::holds_alternative<api::Submit>(call(1).request));
}

BOOST_AUTO_TEST_CASE(an_oversized_answer_becomes_a_refusal) {
  const RawClient client{home};
  client.ask(1, question);
  call(0).reply(bulky_answer(limits::frame_bytes));
  client.refusal(1, RefusalKind::over_limit);
}

BOOST_AUTO_TEST_CASE(half_a_frame_and_a_stalled_reader_are_dropped_but_not_an_idle_client) {
  start({.patience = 50ms});
  const RawClient idle{home};
  const RawClient half{home};
  const RawClient stalled{home};
  half.send(request_frame(1, question).substr(0, 20));
  stalled.ask(1, question);
  call(0).reply(bulky_answer(size_t{4} << 20));
  BOOST_TEST(eventually([&] { return half.is_hung_up() && stalled.is_hung_up(); }));
  BOOST_TEST(is_served(idle));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(load, ServerFixture)

BOOST_AUTO_TEST_CASE(requests_beyond_the_window_wait) {
  const RawClient client{home};
  std::string burst;
  for (uint64_t id = 1; id <= 300; ++id) burst += request_frame(id, question);
  client.send(burst);
  call(limits::requests_per_connection - 1);
  BOOST_TEST(serves_others());
  BOOST_TEST(calls() == limits::requests_per_connection);
  for (uint64_t id = 1; id <= 300; ++id) {
    call(id - 1).reply(api::Done{});
    BOOST_TEST(client.receive().id == id);
  }
}

BOOST_AUTO_TEST_CASE(requests_wait_while_answers_go_unread) {
  const RawClient client{home};
  client.ask(1, question);
  call(0).reply(bulky_answer(size_t{4} << 20));
  BOOST_TEST(serves_others());
  client.ask(2, question);
  BOOST_TEST(serves_others());
  BOOST_TEST(calls() == 1U);
  BOOST_TEST(client.receive().id == 1U);
  call(1);
}

BOOST_AUTO_TEST_CASE(a_user_has_only_so_many_connections) {
  start({.connections_per_user = 1});
  std::optional<RawClient> first{home};
  BOOST_TEST(is_served(*first));
  RawClient{home}.refusal(0, RefusalKind::over_limit);
  first.reset();
  BOOST_TEST(eventually([&] { return serves_others(); }));
}

BOOST_AUTO_TEST_CASE(a_user_has_only_so_many_bytes) {
  start({.bytes_per_user = 1'000'000});
  const RawClient first{home};
  const RawClient second{home};
  first.ask(1, bulky_request(600'000));
  call(0);
  second.ask(1, bulky_request(600'000));
  second.refusal(1, RefusalKind::over_limit);
  second.ask(2, question);
  call(1).reply(bulky_answer(600'000));
  second.refusal(2, RefusalKind::over_limit);

  call(0).reply(api::Accepted{7});
  BOOST_TEST(first.receive().id == 1U);
  second.ask(3, bulky_request(600'000));
  call(2);
}

BOOST_AUTO_TEST_CASE(the_last_descriptors_are_kept_for_the_daemon) {
  const DescriptorLimit limit{8};
  const auto message = RawClient{home}.refusal(0, RefusalKind::over_limit);
  BOOST_TEST(message.find("open files") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(without_descriptors_it_waits_and_does_not_spin) {
  const RawClient client;
  {
    const DescriptorLimit limit{0};
    BOOST_REQUIRE(client.connect(home));
    client.ask(1);
    const auto cpu_before = std::clock();
    pollfd watch{client.fd(), POLLIN, 0};
    BOOST_TEST(::poll(&watch, 1, 300) == 0);
    BOOST_TEST(std::clock() - cpu_before < CLOCKS_PER_SEC / 50);
  }
  BOOST_TEST(client.receive().id == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
