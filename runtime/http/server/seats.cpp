#include "runtime/http/server/seats.hpp"

#include <sys/socket.h>

#include <algorithm>

#include "protocol/records/text.hpp"
#include "runtime/http/exchange/exchange.hpp"

namespace troupe::http {

void Seats::drop(Seat& seat) {
  seat.is_dropped = true;
  ::shutdown(seat.socket.get(), SHUT_RDWR);
}

Seats::Ticket Seats::take(Fd socket) {
  std::unique_lock lock{mutex_};
  while (seats_.size() >= limits_.connections) {
    const auto idle = std::ranges::find_if(seats_, [](const Seat& seat) { return !seat.uid; });
    if (idle != seats_.end()) drop(*idle);
    emptied_.wait(lock);
  }
  return seats_.insert(seats_.end(), {std::move(socket)});
}

void Seats::leave(Ticket seat) {
  end_serving(seat);
  const std::lock_guard lock{mutex_};
  seats_.erase(seat);
  emptied_.notify_all();
}

void Seats::begin_serving(Ticket seat, const User& user) {
  const std::lock_guard lock{mutex_};
  if (seat->is_dropped || in_all_.connections >= limits_.busy_connections) {
    throw Failure{503, "the server is busy with " + counted(in_all_.connections, "request")};
  }
  auto& held = by_user_[user.uid];
  if (held.connections >= limits_.busy_connections_per_user) {
    throw Failure{429, user.name + " has " + counted(held.connections, "request") +
                           " under way, which is the limit"};
  }
  seat->uid = user.uid;
  ++held.connections;
  ++in_all_.connections;
}

void Seats::hold_body(Ticket seat, size_t bytes) {
  const std::lock_guard lock{mutex_};
  auto& held = by_user_[seat->uid.value()];
  const auto more = bytes - seat->body_bytes;
  if (held.body_bytes + more > limits_.body_bytes_per_user) {
    throw Failure{429, "the bodies of one user's requests may take " +
                           size_text(limits_.body_bytes_per_user) + " at a time"};
  }
  if (in_all_.body_bytes + more > limits_.body_bytes_in_all) {
    throw Failure{503, "the server is busy with " + size_text(in_all_.body_bytes) + " of bodies"};
  }
  seat->body_bytes = bytes;
  held.body_bytes += more;
  in_all_.body_bytes += more;
}

void Seats::end_serving(Ticket seat) {
  const std::lock_guard lock{mutex_};
  const auto uid = std::exchange(seat->uid, std::nullopt);
  if (!uid) return;
  for (auto* holding : {&by_user_[*uid], &in_all_}) {
    --holding->connections;
    holding->body_bytes -= seat->body_bytes;
  }
  seat->body_bytes = 0;
  seats_.splice(seats_.end(), seats_, seat);
}

void Seats::clear() {
  std::unique_lock lock{mutex_};
  for (auto& seat : seats_) drop(seat);
  emptied_.wait(lock, [this] { return seats_.empty(); });
}

}  // namespace troupe::http
