#include "runtime/link/transport/sockets.hpp"

#include <netdb.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <future>
#include <thread>

#include "config/diagnostic.hpp"
#include "protocol/records/text.hpp"

namespace troupe::link {
namespace {

using namespace std::chrono_literals;

constexpr Duration resolve_patience = 10s;
/// Short, because the kernel's own retries grow far apart, and would outlast a partition.
constexpr Duration connect_patience = 2s;
/// A daemon that was just killed may keep its port a moment longer than its home.
constexpr Duration port_patience = 1s;

using Addresses = std::shared_ptr<addrinfo>;

/// Null if `flags` ask for a numeric host and this one is not.
Addresses look_up(const HostPort& address, int flags) {
  const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error =
      ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found);
  if (error == 0) return {found, ::freeaddrinfo};
  if ((flags & AI_NUMERICHOST) != 0) return nullptr;
  throw std::runtime_error{"cannot resolve " + address.host + ": " + ::gai_strerror(error)};
}

/// The resolver cannot be interrupted, so it gets a thread that may be left behind.
Addresses resolve(const HostPort& address, const Alarm& cancelled) {
  if (auto numeric = look_up(address, AI_NUMERICHOST)) return numeric;
  const auto done = std::make_shared<Alarm>();
  std::packaged_task<Addresses()> task{[address] { return look_up(address, 0); }};
  auto result = task.get_future();
  std::thread{[task = std::move(task), done]() mutable {
    task();
    done->raise();
  }}.detach();
  try {
    Patience{resolve_patience, cancelled}.await(done->fd(), POLLIN);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{"cannot resolve " + address.host + ": " + error.what()};
  }
  return result.get();
}

Fd socket_for(const addrinfo& address) {
  return Fd{::socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
}

Fd connected_to(const addrinfo& address, const Alarm& cancelled) {
  auto socket = socket_for(address);
  int error =
      socket && ::connect(socket.get(), address.ai_addr, address.ai_addrlen) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    Patience{connect_patience, cancelled}.await(socket.get(), POLLOUT);
    socklen_t size = sizeof error;
    if (::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size) != 0) error = errno;
  }
  if (error != 0) throw std::runtime_error{std::strerror(error)};
  return socket;
}

template <class Query>
std::string address_from(Query query, int socket) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> text{};
  if (query(socket, address, &size) != 0 ||
      ::getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) != 0) {
    return {};
  }
  return text.data();
}

}  // namespace

HostPort HostPort::parse(std::string_view text) {
  const auto colon = text.rfind(':');
  auto host = text.substr(0, colon);
  const bool bracketed = host.size() > 2 && host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const auto is_allowed = [&](unsigned char c) {
    return (c < 128 && std::isalnum(c) != 0) || c == '.' || c == '-' || c == '_' ||
           (bracketed && (c == ':' || c == '%'));
  };
  const auto port = colon == std::string_view::npos
                        ? 0
                        : parse_number<uint16_t>(text.substr(colon + 1)).value_or(0);
  if (host.empty() || host.size() >= NI_MAXHOST || !std::ranges::all_of(host, is_allowed) ||
      port == 0) {
    config::fail_expecting("ADDRESS:PORT, like 10.0.0.1:7450 or [::1]:7450", text);
  }
  return {std::string{host}, static_cast<uint16_t>(port)};
}

std::string HostPort::text() const {
  const bool needs_brackets = host.find_first_of(":%") != std::string::npos;
  return (needs_brackets ? '[' + host + ']' : host) + ':' + std::to_string(port);
}

Alarm::Alarm() : event_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  if (!event_) throw_errno("cannot open an eventfd");
}

void Alarm::raise() const { ::eventfd_write(event_.get(), 1); }

Patience::Patience(Duration limit, const Alarm& cancelled)
    : limit_{limit}, deadline_{std::chrono::steady_clock::now() + limit}, cancelled_{cancelled} {}

void Patience::await(int fd, short events) const {
  std::array<pollfd, 2> watched{{{fd, events, 0}, {cancelled_.fd(), POLLIN, 0}}};
  while (true) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
    if (left <= 0ms) throw std::runtime_error{"no answer within " + to_text(limit_)};
    const int ready = ::poll(watched.data(), watched.size(), static_cast<int>(left.count()));
    if (ready < 0 && errno != EINTR) throw_errno("cannot wait for the network");
    if (watched[1].revents != 0) throw std::runtime_error{"this daemon is stopping"};
    if (ready > 0) return;
  }
}

Fd listen_on(const HostPort& address) {
  const auto found = look_up(address, AI_PASSIVE);
  const auto deadline = std::chrono::steady_clock::now() + port_patience;
  int error = 0;
  for (const auto* each = found.get(); each != nullptr;) {
    auto socket = socket_for(*each);
    const int on = 1;
    if (socket && ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        ::bind(socket.get(), each->ai_addr, each->ai_addrlen) == 0 &&
        ::listen(socket.get(), SOMAXCONN) == 0) {
      return socket;
    }
    error = errno;
    if (error != EADDRINUSE) {
      each = each->ai_next;
    } else if (std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(10ms);
    } else {
      break;
    }
  }
  throw std::runtime_error{"cannot listen on " + address.text() + ": " + std::strerror(error) +
                           "; choose a free port on one of this machine's addresses"};
}

Fd connect_to(const HostPort& address, const Alarm& cancelled) {
  const auto found = resolve(address, cancelled);
  for (const auto* each = found.get();; each = each->ai_next) {
    try {
      return connected_to(*each, cancelled);
    } catch (const std::runtime_error&) {
      if (each->ai_next == nullptr) throw;
    }
  }
}

std::string local_address(int socket) { return address_from(::getsockname, socket); }
std::string peer_address(int socket) { return address_from(::getpeername, socket); }

}  // namespace troupe::link
