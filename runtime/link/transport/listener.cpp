#include "runtime/link/transport/listener.hpp"

#include <poll.h>

#include <algorithm>

#include "protocol/records/text.hpp"

namespace troupe::link {
namespace {

/// So that a flood of new connections leaves time for those that are under way.
constexpr int accepts_in_a_round = 32;
/// The socket stays readable while descriptors or memory are short.
constexpr std::chrono::milliseconds rest_after_failure{100};

}  // namespace

Listener::Listener(int socket, TlsContext tls, Callbacks callbacks, ListenerLimits limits)
    : socket_{socket},
      tls_{std::move(tls)},
      callbacks_{std::move(callbacks)},
      limits_{limits},
      thread_{[this] {
        while (run_once()) continue;
      }} {}

Listener::~Listener() { stop_.raise(); }

bool Listener::run_once() {
  const auto now = std::chrono::steady_clock::now();
  while (!strangers_.empty() && strangers_.front().deadline <= now) {
    drop(strangers_.begin(), "no greeting within " + to_text(limits_.deadline));
  }
  const bool is_resting = now < accept_again_at_;
  auto wake_at = is_resting ? accept_again_at_ : now + std::chrono::hours{1};
  if (!strangers_.empty()) wake_at = std::min(wake_at, strangers_.front().deadline);

  std::vector<pollfd> watched{{stop_.fd(), POLLIN, 0}, {is_resting ? -1 : socket_, POLLIN, 0}};
  for (const auto& each : strangers_) {
    watched.push_back({each.stream.socket(), each.stream.awaited(), 0});
  }
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(wake_at - now);
  if (::poll(watched.data(), watched.size(), static_cast<int>(wait.count())) <= 0) return true;
  if (watched[0].revents != 0) return false;

  auto next = strangers_.begin();
  for (const auto& each : std::span{watched}.subspan(2)) {
    const auto stranger = next++;
    if (each.revents != 0) advance(stranger);
  }
  if (watched[1].revents != 0) accept_some();
  return true;
}

void Listener::accept_some() {
  for (int i = 0; i < accepts_in_a_round; ++i) {
    Fd socket{::accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
    if (!socket && (errno == EAGAIN || errno == ECONNABORTED || errno == EINTR)) return;
    const auto now = std::chrono::steady_clock::now();
    try {
      if (!socket) throw_errno("cannot accept it");
      const auto address = peer_address(socket.get());
      if (strangers_.size() >= limits_.strangers) make_room();
      strangers_.push_back({TlsStream{tls_, std::move(socket)}, address, now + limits_.deadline});
      ++count_by_address_[address];
    } catch (const std::exception& error) {
      callbacks_.on_drop("an unknown address", error.what());
      if (strangers_.empty()) {
        accept_again_at_ = now + rest_after_failure;
      } else {
        make_room();
      }
      return;
    }
  }
}

void Listener::advance(Place stranger) {
  auto& stream = stranger->stream;
  try {
    if (!stranger->has_shaken_hands && !stream.shake_hands()) return;
    stranger->has_shaken_hands = true;
    auto greeting = stranger->reader.greeting(stream);
    if (!greeting) return;
    auto certificate = stream.peer();
    callbacks_.on_arrival(
        {std::move(stream), std::move(certificate), std::move(*greeting), stranger->address});
    forget(stranger);
  } catch (const std::exception& error) {
    drop(stranger, error.what());
  }
}

void Listener::make_room() {
  const auto greediest =
      std::ranges::max_element(count_by_address_, {}, [](const auto& each) { return each.second; });
  drop(std::ranges::find(strangers_, greediest->first, &Stranger::address),
       "too many connections have not greeted");
}

void Listener::drop(Place stranger, const std::string& cause) {
  callbacks_.on_drop(stranger->address, cause);
  forget(stranger);
}

void Listener::forget(Place stranger) {
  if (--count_by_address_[stranger->address] == 0) count_by_address_.erase(stranger->address);
  strangers_.erase(stranger);
}

}  // namespace troupe::link
