// The event loop, and the only file that includes Asio.

#include "runtime/gateway/socket/server.hpp"

#include <unistd.h>

#include <set>
#include <thread>
#include <unordered_map>
#include <utility>  // Asio 1.74 uses std::exchange without including it.

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "protocol/records/text.hpp"
#include "runtime/gateway/socket/connection.hpp"
#include "runtime/gateway/socket/listener.hpp"
#include "runtime/gateway/socket/peer.hpp"

namespace troupe {
namespace {

namespace asio = boost::asio;
using Descriptor = asio::posix::stream_descriptor;
using Status = boost::system::error_code;

/// After a failed accept, as for want of descriptors. The socket stays readable, so going straight
/// back to it would spin.
constexpr std::chrono::milliseconds accept_pause{100};
/// Beyond this many of a user's refused connections, further ones get no time to read the reason.
constexpr size_t lingering_refusals = 64;

}  // namespace

/// A connection, and the waits that are pending for it.
struct SocketClient {
  SocketClient(asio::io_context& context, uint64_t id, Fd accepted, UserLoad& load,
               const SocketLimits& limits, Connection::OnRequest on_request)
      : socket{context, accepted.get()},
        timer{context},
        connection{id, accepted.release(), load, limits, std::move(on_request)} {}

  Descriptor socket;
  asio::steady_timer timer;
  Connection connection;
  bool reading = false;
  bool writing = false;
  bool timing = false;
};

class SocketServer::Loop {
 public:
  Loop(const Home& home, std::function<void(Call)> on_call, const SocketLimits& limits)
      : path_{home.socket()},
        on_call_{std::move(on_call)},
        limits_{limits},
        listener_{context_, listen_in(home).release()} {
    await_clients();
    thread_ = std::thread{[this] { context_.run(); }};
  }

  ~Loop() {
    answers_->close();
    asio::post(context_, [this] { wind_down(); });
    thread_.join();
  }

 private:
  void await_clients() {
    listener_.async_wait(Descriptor::wait_read, [this](Status) { accept(); });
  }

  void accept() {
    if (!listener_.is_open()) return;
    Fd socket{::accept4(listener_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
    if (!socket && errno != EAGAIN) {
      pause_.expires_after(accept_pause);
      return pause_.async_wait([this](Status) { accept(); });
    }
    await_clients();
    if (!socket) return;
    try {
      if (const auto user = peers_.identify(socket.get())) admit(std::move(socket), *user);
    } catch (const boost::system::system_error&) {
      // The kernel has no room to watch one more socket. It is closed, and the others go on.
    }
  }

  void admit(Fd socket, const User& user) {
    const auto id = ++last_id_;
    auto& load = loads_[user.uid];
    const bool crowded = crowds_out_the_daemon(socket.get());
    const auto objection = objection_to_connection(user, load, crowded);
    const auto on_request = [this, user](const Ticket& ticket, api::Request request) {
      dispatch(user, ticket, std::move(request));
    };
    auto& client =
        clients_.try_emplace(id, context_, id, std::move(socket), load, limits_, on_request)
            .first->second;
    if (objection) client.connection.refuse(*objection);
    if (crowded || load.connections > limits_.connections_per_user + lingering_refusals) {
      client.connection.wind_down();
    }
    tend(id, true);
  }

  std::optional<Refusal> objection_to_connection(const User& user, const UserLoad& load,
                                                 bool crowded) const {
    if (crowded) {
      return Refusal{RefusalKind::over_limit,
                     "the daemon is at its limit on open files; try again, or raise that limit"};
    }
    if (load.connections >= limits_.connections_per_user) {
      return Refusal{RefusalKind::over_limit,
                     "you are at the limit of " +
                         counted(limits_.connections_per_user, "connection") +
                         " to the daemon; let some of your commands finish first"};
    }
    return objection_to(user);
  }

  void dispatch(const User& user, const Ticket& ticket, api::Request request) {
    const Reply reply{[answers = answers_, ticket](const api::Response& response) {
      answers->push(Answer{ticket, response});
    }};
    try {
      on_call_(Call{user, std::move(request), reply});
    } catch (const std::exception& error) {
      reply(Refusal{RefusalKind::unavailable, error.what()});
    }
  }

  /// All of a connection's answers that came meanwhile leave in one write.
  void deliver_answers() {
    std::set<uint64_t> answered;
    for (const auto& answer : answers_->take()) {
      const auto found = clients_.find(answer.ticket.connection);
      if (found == clients_.end()) continue;
      found->second.connection.answer(answer);
      answered.insert(found->first);
    }
    for (const auto id : answered) tend(id);
  }

  /// Lets a connection do what it can, then waits for what it needs next.
  void tend(uint64_t id, bool readable = false) {
    auto& client = clients_.at(id);
    auto& connection = client.connection;
    connection.advance(readable);
    if (connection.is_over()) {
      clients_.erase(id);
      return;
    }
    if (connection.awaits_input() && !std::exchange(client.reading, true)) {
      client.socket.async_wait(Descriptor::wait_read, Resume{this, id, &SocketClient::reading});
    }
    if (connection.awaits_room() && !std::exchange(client.writing, true)) {
      client.socket.async_wait(Descriptor::wait_write, Resume{this, id, &SocketClient::writing});
    }
    const auto deadline = connection.deadline();
    if (deadline && (!std::exchange(client.timing, true) || *deadline < client.timer.expiry())) {
      client.timer.expires_at(*deadline);
      client.timer.async_wait(Resume{this, id, &SocketClient::timing});
    }
  }

  /// Ends a wait. It knows its client by id, since that may be gone by then.
  struct Resume {
    Loop* loop;
    uint64_t id;
    bool SocketClient::*wait;

    void operator()(Status status) const {
      const auto found = loop->clients_.find(id);
      if (status == asio::error::operation_aborted || found == loop->clients_.end()) return;
      found->second.*wait = false;
      loop->tend(id, wait == &SocketClient::reading);
    }
  };

  /// The thread ends with the last connection, as nothing is then left to wait for.
  void wind_down() {
    ::unlink(path_.c_str());
    listener_.close();
    pause_.cancel();
    deliver_answers();
    for (auto next = clients_.begin(); next != clients_.end();) {
      auto& [id, client] = *next++;
      client.connection.wind_down();
      tend(id);
    }
  }

  std::string path_;
  std::function<void(Call)> on_call_;
  SocketLimits limits_;
  asio::io_context context_{1};
  Descriptor listener_;
  asio::steady_timer pause_{context_};
  std::shared_ptr<AnswerQueue> answers_ = std::make_shared<AnswerQueue>(
      [this] { asio::post(context_, [this] { deliver_answers(); }); });
  Peers peers_;
  std::unordered_map<uint32_t, UserLoad> loads_;
  std::unordered_map<uint64_t, SocketClient> clients_;
  uint64_t last_id_ = 0;
  std::thread thread_;
};

SocketServer::SocketServer(const Home& home, std::function<void(Call)> on_call, SocketLimits limits)
    : loop_{std::make_unique<Loop>(home, std::move(on_call), limits)} {}

SocketServer::~SocketServer() = default;

}  // namespace troupe
