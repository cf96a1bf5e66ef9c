// The server alone, with small limits, a few routes and a daemon that knows every token.

#include <atomic>
#include <list>

#include "runtime/http/server/routing.hpp"
#include "runtime/http/server/server.hpp"
#include "tests/site/link_peers.hpp"
#include "tests/support/property.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;

constexpr Duration caller_patience = 60s;

/// A token is a user's number.
void vouch_for_any_token(const Call& call) {
  const auto& token = std::get<api::Authenticate>(call.request).token;
  call.reply(api::Identity{{.user = {static_cast<uint32_t>(std::stoul(token)), 0, token}}});
}

std::string head(const std::string& line, const std::string& more = "", int user = 1) {
  return line + " HTTP/1.1\r\nAuthorization: Bearer " + std::to_string(user) + "\r\n" + more +
         "\r\n";
}

class Caller {
 public:
  Caller(const link::HostPort& address, const std::string& first)
      : socket_{link::connect_to(address, link::Alarm{})}, stream_{socket_.get()} {
    send(first);
  }

  void send(const std::string& bytes) { stream_.write(bytes, http::Deadline{caller_patience}); }

  /// All that has come once `part` has, or the connection has ended.
  std::string until(const std::string& part) {
    try {
      while (got_.find(part) == std::string::npos) {
        BOOST_TEST_REQUIRE(stream_.read(got_, http::Deadline{caller_patience}));
      }
    } catch (const http::Gone&) {
      got_ += "(ended)";
    }
    return std::exchange(got_, {});
  }
  std::string rest() { return until("(never)"); }

 private:
  Fd socket_;
  http::Stream stream_;
  std::string got_;
};

struct Served {
  void start() {
    const auto echo = [](http::Exchange& exchange) {
      exchange.respond({.body = '<' + exchange.request().body + '>'});
    };
    const auto linger = [](http::Exchange& exchange) {
      exchange.begin_stream({.body = "here"});
      exchange.pause(1h);
    };
    const auto flood = [this](http::Exchange& exchange) {
      exchange.begin_stream({});
      try {
        for (;;) exchange.write(std::string(1 << 16, 'x'));
      } catch (const http::Gone&) {
        has_dropped_reader = true;
        throw;
      }
    };
    const http::Service service{"",
                                {{"POST", "/echo", echo},
                                 {"GET", "/echo", echo},
                                 {"GET", "/linger", linger},
                                 {"GET", "/flood", flood},
                                 {"GET", "/bug", [](auto&) { throw std::logic_error{"a bug"}; }}},
                                [](const http::Failure& failure) {
                                  return http::Response{failure.status, failure.what()};
                                }};
    server.emplace(http::Endpoint{address, std::nullopt},
                   http::ServerSetup{{service}, vouch_for_any_token, [](auto&) {}, limits});
  }

  std::string answer_to(const std::string& request) const {
    return Caller{address, request}.until("\r\n\r\n");
  }

  Caller& keep(const std::string& request, const std::string& awaited) {
    auto& caller = kept.emplace_back(address, request);
    CHECK_HOLDS(caller.until(awaited), awaited);
    return caller;
  }

  link::HostPort address = linking::free_address();
  http::ServerLimits limits{.head_bytes = 1024,
                            .body_bytes = 100,
                            .idle_patience = 1h,
                            .head_patience = 1h,
                            .body_patience = 1h};
  std::atomic<bool> has_dropped_reader = false;
  std::list<Caller> kept;
  std::optional<http::Server> server;
};

BOOST_FIXTURE_TEST_SUITE(http_server, Served)

BOOST_AUTO_TEST_CASE(one_connection_carries_requests_of_every_framing) {
  start();
  Caller caller{address, head("POST /echo", "Content-Length: 2\r\n") + "ab" + head("GET /bug") +
                             head("POST /echo", "Transfer-Encoding: Chunked\r\n") +
                             "1\r\nc\r\n2;x=y\r\nde\r\n0\r\n\r\n"};
  const auto answers = caller.until("<cde>");
  for (const auto* part : {"<ab>", "HTTP/1.1 500", "<cde>"}) CHECK_HOLDS(answers, part);
  caller.send(head("POST /echo", "Content-Length: 1\r\nExpect: 100-continue\r\n"));
  BOOST_TEST(caller.until("\r\n\r\n") == "HTTP/1.1 100 Continue\r\n\r\n");
  caller.send("f");
  CHECK_HOLDS(caller.until("<f>"), "<f>");
  caller.send(head("HEAD /echo", "Connection: close\r\n"));
  CHECK_HOLDS(caller.rest(), "Content-Length: 2\r\nConnection: close\r\n\r\n(ended)");
  CHECK_HOLDS(answer_to(head("HEAD /linger")), "Connection: close");
}

BOOST_AUTO_TEST_CASE(a_bad_or_large_request_is_refused) {
  start();
  const auto chunked = head("POST /echo", "Transfer-Encoding: chunked\r\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"hello\r\n\r\n", "400"},
      {head("POST /echo", "Content-Length: -1\r\n"), "400"},
      {head("POST /echo", "Transfer-Encoding: gzip\r\n"), "400"},
      {chunked + "zz\r\n", "400"},
      {"POST /echo HTTP/1.1\r\nContent-Length: 5\r\nExpect: 100-continue\r\n\r\n", "401"},
      {head("POST /echo", "Content-Length: 101\r\n"), "413"},
      {chunked + "65\r\n" + std::string(101, 'x'), "413"},
      {head("GET /echo", "Expect: more\r\n"), "417"},
      {head("GET /echo", "A: " + std::string(1000, 'x') + "\r\n"), "431"},
      {chunked + "1;" + std::string(2000, 'x'), "431"}};
  for (const auto& [request, status] : cases) CHECK_HOLDS(answer_to(request), "HTTP/1.1 " + status);
}

BOOST_AUTO_TEST_CASE(a_slow_sender_is_dropped) {
  limits.head_patience = limits.body_patience = limits.idle_patience = 1s;
  start();
  Caller silent{address, ""};
  Caller in_head{address, "GET /echo HT"};
  Caller in_body{address, head("POST /echo", "Content-Length: 2\r\n") + 'a'};
  Caller idle{address, head("GET /echo")};
  BOOST_TEST(silent.rest() == "(ended)");
  CHECK_HOLDS(in_head.rest(), "head did not arrive");
  CHECK_HOLDS(in_body.rest(), "body did not arrive");
  CHECK_HOLDS(idle.rest(), "<>(ended)");
}

BOOST_AUTO_TEST_CASE(a_slow_reader_is_dropped_and_stalls_nobody) {
  limits.write_patience = 300ms;
  start();
  const Caller stalled{address, head("GET /flood")};
  CHECK_HOLDS(answer_to(head("GET /echo")), "HTTP/1.1 200");
  BOOST_TEST(eventually([&] { return has_dropped_reader.load(); }));
}

BOOST_AUTO_TEST_CASE(the_longest_idle_connection_makes_room) {
  limits.connections = 4;
  limits.busy_connections = 3;
  start();
  auto& busy = keep(head("GET /linger"), "here");
  Caller oldest{address, "GET /ec"};
  Caller newer{address, "GET /ec"};
  const Caller newest{address, ""};
  CHECK_HOLDS(answer_to(head("GET /echo")), "HTTP/1.1 200");
  BOOST_TEST(oldest.rest() == "(ended)");
  newer.send(head("ho"));
  CHECK_HOLDS(newer.until("<>"), "HTTP/1.1 200");
  server.reset();
  CHECK_HOLDS(busy.rest(), "(ended)");
}

BOOST_AUTO_TEST_CASE(one_user_cannot_take_all_connections) {
  limits.busy_connections_per_user = 1;
  limits.busy_connections = 2;
  start();
  keep(head("GET /linger"), "here");
  CHECK_HOLDS(answer_to(head("GET /echo")), "HTTP/1.1 429");
  keep(head("GET /linger", "", 2), "here");
  CHECK_HOLDS(answer_to(head("GET /echo", "", 3)), "HTTP/1.1 503");
  kept.pop_front();
  BOOST_TEST(eventually([&] { return answer_to(head("GET /echo")).starts_with("HTTP/1.1 200"); }));
}

BOOST_AUTO_TEST_CASE(one_user_cannot_take_all_room_for_bodies) {
  limits.body_bytes_per_user = 100;
  limits.body_bytes_in_all = 150;
  start();
  const auto offer = [](int user) {
    return head("POST /echo", "Content-Length: 60\r\nExpect: 100-continue\r\n", user);
  };
  keep(offer(1), "Continue");
  CHECK_HOLDS(answer_to(offer(1)), "HTTP/1.1 429");
  keep(offer(2), "Continue");
  CHECK_HOLDS(answer_to(offer(3)), "HTTP/1.1 503");
  kept.pop_front();
  BOOST_TEST(eventually([&] { return answer_to(offer(3)).starts_with("HTTP/1.1 100"); }));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(any_name_passes_through_a_target) {
  check_property([](const std::string& name) {
    std::string encoded;
    for (const unsigned char byte : name) {
      encoded += {'%', "0123456789abcdef"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
    }
    const http::Service service{"/v1", {{"GET", "/v1/{id*}/plan"}}};
    http::Request request{"GET", "/v1/a/" + encoded + "/plan?q=" + encoded + "&q=b+c"};
    http::route_for(service, request);
    RC_ASSERT(request.captures.at("id") == "a/" + name);
    RC_ASSERT(request.query.at("q") == name + ",b c");
  });
}

}  // namespace
}  // namespace troupe::test
