#include <netinet/in.h>
#include <poll.h>

#include <atomic>
#include <csignal>
#include <mutex>

#include "config/diagnostic.hpp"
#include "fixture.hpp"
#include "runtime/link/transport/dialer.hpp"
#include "runtime/link/transport/listener.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/property.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {
namespace {

HostPort address_of(const Fd& socket) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return {"127.0.0.1", ntohs(address.sin_port)};
}

/// A listener on loopback that judges by the authority's rules alone.
struct Doorway : Issuer {
  explicit Doorway(ListenerLimits limits = {}) {
    std::signal(SIGPIPE, SIG_IGN);
    open(authority.controller_credentials(now), limits);
  }

  void open(const Credentials& own, ListenerLimits limits = {}) {
    const auto on_drop = [this](const std::string&, const std::string& cause) {
      const std::scoped_lock lock{mutex};
      drops += cause + '\n';
    };
    const auto on_arrival = [this](Arrival arrival) {
      send_verdict(arrival.stream, judge(arrival));
    };
    listener.emplace(socket.get(), TlsContext::for_controller(own, authority.certificate()),
                     Listener::Callbacks{on_arrival, on_drop}, limits);
  }

  Verdict judge(const Arrival& arrival) {
    const std::scoped_lock lock{mutex};
    ++greetings;
    const auto& node = arrival.greeting.node;
    const auto& shown = arrival.certificate;
    if (arrival.greeting.token.empty()) {
      const auto objection = authority.objection_to_certificate(shown, node, roster, now);
      return {version, objection.value_or(""), true, true, "", "", epoch};
    }
    if (auto objection = authority.objection_to_token(arrival.greeting.token, node, roster, now)) {
      return {version, *objection, true};
    }
    roster.set(node, roster.enrolled(node, shown.key_fingerprint()));
    return {.cluster = "c1", .certificate = authority.certify(node, shown, now, 1h).pem()};
  }

  bool drops_one_for(std::string_view cause) {
    return eventually([&] {
      const std::scoped_lock lock{mutex};
      return drops.find(cause) != std::string::npos;
    });
  }

  JoinSettings joining(const std::string& with_token) const {
    return {{address}, "a", scratch / "identity", scratch.write("token", with_token)};
  }

  Scratch scratch;
  Alarm never;
  Fd socket = listen_on({"127.0.0.1", 0});
  HostPort address = address_of(socket);
  std::mutex mutex;
  std::string drops;
  std::atomic<int> greetings = 0;
  std::atomic<uint32_t> version = protocol_version;
  std::atomic<uint64_t> epoch = 0;
  std::optional<Listener> listener;
};

BOOST_FIXTURE_TEST_SUITE(handshake, Doorway)

BOOST_AUTO_TEST_CASE(a_node_enrols_once_and_then_needs_no_token) {
  auto settings = joining(token());
  Dialer first{settings};
  BOOST_REQUIRE(first.needs_enrolment());
  first.enrol(never);
  settings.token_file.reset();
  Dialer later{settings};
  BOOST_TEST((!later.needs_enrolment() && later.cluster() == "c1"));
  BOOST_TEST(local_address(later.connect(never).socket()) == "127.0.0.1");

  settings.node = "b";
  BOOST_TEST(says(complaint_of([&] { Dialer{settings}.enrol(never); }), "only --name a has"));
}

BOOST_AUTO_TEST_CASE(every_address_is_tried_and_each_failure_is_named) {
  const auto closed = address_of(listen_on({"127.0.0.1", 0}));
  auto settings = joining(token());
  settings.controllers = {closed};
  BOOST_TEST(says(complaint_of([&] { Dialer{settings}.enrol(never); }), closed.text()));
  settings.controllers.push_back({"localhost", address.port});
  BOOST_CHECK_NO_THROW(Dialer{settings}.enrol(never));
}

BOOST_AUTO_TEST_CASE(an_older_epoch_is_refused_even_after_a_restart) {
  auto settings = joining(token());
  settings.epoch_file = scratch / "epoch";
  Dialer dialer{settings};
  dialer.enrol(never);
  for (const uint64_t given : {7, 7, 8}) {
    epoch = given;
    BOOST_CHECK_NO_THROW(dialer.connect(never));
  }
  epoch = 7;
  BOOST_TEST(says(complaint_of([&] { dialer.connect(never); }), "this node has seen 8"));
  BOOST_TEST(says(complaint_of([&] { Dialer{settings}.connect(never); }), settings.epoch_file));
  BOOST_TEST(!EpochMemory{settings.epoch_file}.objection_to("another cluster", 1));
}

BOOST_AUTO_TEST_CASE(a_token_is_shown_to_no_other_cluster_and_to_no_node) {
  Dialer foreign{joining(Issuer{}.token())};
  BOOST_TEST(says(complaint_of([&] { foreign.enrol(never); }), "not of the cluster"));
  open(enrolled("impostor"));
  Dialer ours{joining(token())};
  BOOST_TEST(says(complaint_of([&] { ours.enrol(never); }), "not of the cluster"));
  BOOST_TEST(greetings == 0);
}

BOOST_AUTO_TEST_CASE(an_expired_certificate_is_replaced_while_the_token_is_good) {
  Dialer dialer{joining(token({.lifetime = 3h}))};
  dialer.enrol(never);
  const auto let_pass = [&](Duration time) {
    const std::scoped_lock lock{mutex};
    now += time;
  };
  let_pass(2h);
  BOOST_CHECK_NO_THROW(dialer.connect(never));
  let_pass(2h);
  const auto complaint = complaint_of([&] { dialer.connect(never); });
  BOOST_TEST((says(complaint, "certificate of a expired") && says(complaint, "token expired")));
}

BOOST_AUTO_TEST_CASE(versions_may_be_one_apart) {
  BOOST_TEST((!version_fault(5, 4) && !version_fault(5, 5) && !version_fault(5, 6)));
  BOOST_TEST(says(version_fault(5, 7), "version 5 and the controller 7"));
  BOOST_TEST(says(version_fault(UINT32_MAX, 0), "upgrade the controller"));

  Dialer dialer{joining(token())};
  dialer.enrol(never);
  version = protocol_version + 1;
  BOOST_CHECK_NO_THROW(dialer.connect(never));
  version = protocol_version + 2;
  BOOST_TEST(says(complaint_of([&] { dialer.connect(never); }), "upgrade the node"));
}

BOOST_AUTO_TEST_CASE(garbage_and_an_oversized_greeting_are_dropped) {
  const auto plain = connect_to(address, never);
  BOOST_REQUIRE(write_all(plain.get(), "GET / HTTP/1.0\r\n\r\n"));
  BOOST_TEST(drops_one_for("TLS failed"));

  const auto tls = TlsContext::for_node(Credentials::self_signed({.name = "a"}));
  for (const auto& [bytes, cause] : {std::pair{std::string{"\x40\0\0\0", 4}, "has 1G"},
                                     std::pair{std::string{"\0\0\0\1\xc1", 5}, "malformed"}}) {
    TlsStream stream{tls, connect_to(address, never)};
    while (!stream.shake_hands()) Patience{60s, never}.await(stream.socket(), stream.awaited());
    BOOST_REQUIRE(stream.write(bytes) == bytes.size());
    BOOST_TEST(drops_one_for(cause));
  }
  BOOST_TEST(greetings == 0);
}

BOOST_AUTO_TEST_CASE(silent_connections_make_way_and_time_out) {
  open(authority.controller_credentials(now), {.strangers = 8, .deadline = 1h});
  std::vector<Fd> silent(50);
  for (auto& each : silent) each = connect_to(address, never);
  BOOST_CHECK_NO_THROW(Dialer{joining(token())}.enrol(never));
  BOOST_TEST(drops_one_for("too many"));

  open(authority.controller_credentials(now), {.deadline = 50ms});
  const auto late = connect_to(address, never);
  BOOST_TEST(drops_one_for("no greeting within 50ms"));
}

BOOST_AUTO_TEST_CASE(a_wait_for_a_frozen_controller_can_be_cancelled) {
  listener.reset();
  const Alarm cancelled;
  cancelled.raise();
  BOOST_TEST(says(complaint_of([&] { Dialer{joining(token())}.enrol(cancelled); }), "stopping"));
}

BOOST_AUTO_TEST_CASE(a_port_that_is_taken_is_named) {
  BOOST_TEST(says(complaint_of([&] { listen_on(address); }), "cannot listen on " + address.text()));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(an_address_reads_back_or_is_refused) {
  BOOST_TEST(HostPort::parse("[fe80::1%eth0]:65535").host == "fe80::1%eth0");
  for (const auto* bad : {"", "a", "a:", ":1", "a:0", "a:65536", "::1:5", "[]:1", "a b:1"}) {
    BOOST_CHECK_THROW(HostPort::parse(bad), config::InputError);
  }
  check_property([] {
    const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string{"a.:[]%"}));
    if (complaint_of([&] { HostPort::parse(text + ":80"); })) return;
    const auto read = HostPort::parse(text + ":80");
    RC_ASSERT(HostPort::parse(read.text()).host == read.host);
  });
}

}  // namespace
}  // namespace troupe::test
