#include "runtime/http/server/server.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <thread>

#include "runtime/http/server/conversation.hpp"

namespace troupe::http {
namespace {

constexpr size_t stack_bytes = size_t{1} << 20;
/// On a busy machine, scheduling jobs comes before telling of them.
constexpr int niceness = 5;
constexpr Duration shortage_pause = std::chrono::milliseconds{100};

}  // namespace

class Server::Acceptor {
 public:
  Acceptor(Endpoint endpoint, ServerSetup setup)
      : endpoint_{std::move(endpoint)}, venue_{std::move(setup), endpoint_.url()}, thread_{[this] {
          run();
        }} {}

  ~Acceptor() {
    stop_.raise();
    thread_.join();
    venue_.seats.clear();
    if (last_to_leave_) ::pthread_join(*last_to_leave_, nullptr);
  }

 private:
  struct Guest {
    Acceptor* host;
    Seats::Ticket seat;
    std::shared_ptr<SSL_CTX> tls;
  };

  void run() {
    // Both are this thread's alone, and pass to those that it starts.
    ::pthread_setname_np(::pthread_self(), "http");
    std::ignore = ::nice(niceness);
    std::array<pollfd, 2> watched{{{endpoint_.socket(), POLLIN, 0}, {stop_.fd(), POLLIN, 0}}};
    while (::poll(watched.data(), watched.size(), -1) < 0 || watched[1].revents == 0) {
      Fd socket{::accept4(endpoint_.socket(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
      if (socket) {
        welcome(std::move(socket));
      } else if (errno != EAGAIN && errno != ECONNABORTED) {
        std::this_thread::sleep_for(shortage_pause);
      }
    }
  }

  // A std::thread cannot be given a stack size.
  void welcome(Fd socket) {
    const int on = 1;
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const auto seat = venue_.seats.take(std::move(socket));
    auto* guest = new Guest{this, seat, endpoint_.tls(venue_.setup.complain)};
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_t thread{};
    const int error = ::pthread_create(&thread, &attributes, attend, guest);
    ::pthread_attr_destroy(&attributes);
    if (error == 0) return;
    delete guest;
    venue_.seats.leave(seat);
    venue_.setup.complain(std::string{"cannot start a thread: "} + std::strerror(error));
    std::this_thread::sleep_for(shortage_pause);
  }

  /// Each thread joins the one that left before it, so joining the last joins all.
  static void* attend(void* argument) {
    const std::unique_ptr<Guest> guest{static_cast<Guest*>(argument)};
    auto& host = *guest->host;
    converse(host.venue_, guest->seat, guest->tls.get());
    std::unique_lock lock{host.leaving_};
    const auto earlier = std::exchange(host.last_to_leave_, ::pthread_self());
    lock.unlock();
    host.venue_.seats.leave(guest->seat);
    if (earlier) ::pthread_join(*earlier, nullptr);
    return nullptr;
  }

  Endpoint endpoint_;
  Venue venue_;
  link::Alarm stop_;
  std::mutex leaving_;
  std::optional<pthread_t> last_to_leave_;
  std::thread thread_;
};

Server::Server(Endpoint endpoint, ServerSetup setup)
    : acceptor_{std::make_unique<Acceptor>(std::move(endpoint), std::move(setup))} {}

Server::~Server() = default;

}  // namespace troupe::http
