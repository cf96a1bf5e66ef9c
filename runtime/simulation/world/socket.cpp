#include "runtime/simulation/world/socket.hpp"

#include <utility>

namespace troupe::simulation {

using namespace std::chrono_literals;

struct Connection {
  struct End {
    Socket::Receiver receiver;
    std::vector<Letter> unread;
    Duration last_arrival{};
    bool is_closed = false;

    void take(Letter letter) {
      if (is_closed) return;
      is_closed = std::holds_alternative<letter::Hangup>(letter);
      receiver ? receiver(std::move(letter)) : unread.push_back(std::move(letter));
    }
  };

  End& end(Side side) { return ends.at(static_cast<size_t>(side)); }

  Scene& scene;
  const Machine& node;
  std::array<End, 2> ends;
};

namespace {

void carry(const std::shared_ptr<Connection>& connection, Side from, Letter letter) {
  auto& scene = connection->scene;
  const auto& node = connection->node;
  auto& end = connection->end(from == Side::node ? Side::controller : Side::node);
  const auto leaves = std::max(scene.now(), node.cut_until.at(static_cast<size_t>(from)));
  const auto takes = scene.dice.between(50us, scene.now() < node.slow_until ? 4000ms : 3ms);
  end.last_arrival = std::max(end.last_arrival, leaves + takes);
  scene.agenda.at(end.last_arrival, [connection, &end, letter = std::move(letter)]() mutable {
    end.take(std::move(letter));
  });
}

}  // namespace

Socket::~Socket() {
  connection_->end(side_) = {.is_closed = true};
  if (machine_.is_on()) carry(connection_, side_, letter::Hangup{});
}

void Socket::listen(Receiver receiver) {
  auto& end = connection_->end(side_);
  end.receiver = std::move(receiver);
  for (auto& letter : std::exchange(end.unread, {})) end.receiver(std::move(letter));
}

void Socket::send(Letter letter) {
  if (!owner_.is_dead) carry(connection_, side_, std::move(letter));
}

std::shared_ptr<Socket> dial(Scene& scene, Machine& node, Machine& controller) {
  if (node.daemon() == nullptr || controller.daemon() == nullptr) return nullptr;
  auto* listener = controller.daemon();
  if (scene.now() < std::max({listener->frozen_until, node.cut_until[0], node.cut_until[1]})) {
    return nullptr;
  }
  const auto connection = std::make_shared<Connection>(Connection{scene, node});
  node.connection = connection;
  listener->accept(node.name(),
                   std::make_shared<Socket>(connection, Side::controller, controller, *listener));
  return std::make_shared<Socket>(connection, Side::node, node, *node.daemon());
}

void reset(Connection& connection) {
  for (auto& end : connection.ends) end.take(letter::Hangup{});
}

}  // namespace troupe::simulation
