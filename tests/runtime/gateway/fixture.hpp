#pragma once

#include <poll.h>
#include <sys/socket.h>

#include <boost/test/unit_test.hpp>
#include <mutex>

#include "protocol/records/frame.hpp"
#include "runtime/gateway/socket/server.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {

/// A client that can also misbehave.
class RawClient {
 public:
  struct Frame {
    uint64_t id = 0;
    api::Response response;
  };

  RawClient() : socket_{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)} {}
  explicit RawClient(const Home& home) : RawClient{} { BOOST_REQUIRE(connect(home)); }

  int fd() const { return socket_.get(); }

  bool connect(const Home& home) const {
    const SocketAddress address{home};
    return ::connect(fd(), address.get(), address.size()) == 0;
  }

  void send(std::string_view bytes) const {
    BOOST_REQUIRE(::send(fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes));
  }
  void ask(uint64_t id, const api::Request& request = api::Ping{}) const {
    send(request_frame(id, request));
  }

  Frame receive() const {
    const auto header = FrameHeader::parse(take(FrameHeader::size));
    return {header.request_id, parse_response(take(header.body_bytes))};
  }

  /// The next frame must be this kind of refusal of request `id`. Returns its message.
  std::string refusal(uint64_t id, RefusalKind kind) const {
    const auto frame = receive();
    BOOST_TEST(frame.id == id);
    const auto& refusal = std::get<Refusal>(frame.response);
    BOOST_TEST(name_of(refusal.kind) == name_of(kind));
    return refusal.message;
  }

  bool is_hung_up() const {
    pollfd watch{fd(), POLLRDHUP, 0};
    return ::poll(&watch, 1, 0) == 1;
  }

 private:
  std::string take(size_t size) const {
    auto bytes = read_all(fd(), "the socket", size);
    BOOST_REQUIRE(bytes.size() == size);
    return bytes;
  }

  Fd socket_;
};

/// A server that answers Ping at once and leaves every other call to the test.
class ServerFixture {
 public:
  ServerFixture() { start({}); }

  void start(const SocketLimits& limits) {
    server.reset();
    server.emplace(
        home, [this](Call call) { on_call(std::move(call)); }, limits);
  }

  size_t calls() {
    const std::lock_guard lock{mutex_};
    return calls_.size();
  }

  /// Waits for it.
  Call call(size_t index) {
    BOOST_REQUIRE(eventually([&] { return calls() > index; }));
    const std::lock_guard lock{mutex_};
    return calls_[index];
  }

  void forget_calls() {
    const std::lock_guard lock{mutex_};
    calls_.clear();
  }

  /// Also proves that the server has had its turn at what was sent before.
  static bool is_served(const RawClient& client) {
    client.ask(99);
    return std::holds_alternative<api::DaemonInfo>(client.receive().response);
  }
  bool serves_others() const { return is_served(RawClient{home}); }

  Scratch scratch;
  Home home{scratch.path()};

 private:
  void on_call(Call call) {
    if (std::holds_alternative<api::Ping>(call.request)) return call.reply(api::DaemonInfo{});
    const std::lock_guard lock{mutex_};
    calls_.push_back(std::move(call));
  }

  std::mutex mutex_;
  std::vector<Call> calls_;

 public:
  std::optional<SocketServer> server;  ///< Last, so that its thread ends first.
};

}  // namespace troupe::test
