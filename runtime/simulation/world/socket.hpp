#pragma once

#include "protocol/records/link.hpp"
#include "runtime/simulation/world/machine.hpp"

namespace troupe::simulation {
namespace letter {

struct Opened {
  uint64_t session = 0;
  Welcome welcome;
  uint64_t epoch = 0;
};

struct Closed {
  uint64_t session = 0;
  std::string cause;
};

/// The connection's end.
struct Hangup {};

}  // namespace letter

using Letter =
    std::variant<letter::Hangup, Hello, letter::Opened, letter::Closed, ToNode, FromNode>;

enum class Side { node, controller };

/// One end of a connection between a node and the controller. As with TCP, letters keep their
/// order, and a cut line holds them up rather than losing them.
class Socket {
 public:
  using Receiver = std::function<void(Letter)>;

  Socket(std::shared_ptr<Connection> connection, Side side, const Machine& machine,
         const Daemon& owner)
      : connection_{std::move(connection)}, side_{side}, machine_{machine}, owner_{owner} {}
  /// Hangs up, unless its machine has lost power.
  ~Socket();
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  void listen(Receiver receiver);
  void send(Letter letter);

 private:
  std::shared_ptr<Connection> connection_;
  Side side_;
  const Machine& machine_;
  const Daemon& owner_;
};

/// Gives the controller its end, and returns the node's. Null if the controller is out of reach.
std::shared_ptr<Socket> dial(Scene& scene, Machine& node, Machine& controller);

/// Both ends hear at once that it is over, and what is on its way is lost.
void reset(Connection& connection);

}  // namespace troupe::simulation
