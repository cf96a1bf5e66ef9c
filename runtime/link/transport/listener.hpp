#pragma once

#include <functional>
#include <list>
#include <map>
#include <thread>

#include "runtime/link/transport/greeting.hpp"
#include "runtime/link/transport/sockets.hpp"

namespace troupe::link {

/// A peer that has shown a key and greeted. Nothing about it has been judged yet.
struct Arrival {
  TlsStream stream;
  Certificate certificate;
  Greeting greeting;
  std::string address;
};

struct ListenerLimits {
  /// Connections that have not greeted yet. One more displaces the oldest of the address with most.
  size_t strangers = 1024;
  Duration deadline = std::chrono::seconds{10};
};

/// Takes connections as far as their greeting, all at once, on a thread of its own.
class Listener {
 public:
  /// Both run on that thread.
  struct Callbacks {
    std::function<void(Arrival)> on_arrival;
    std::function<void(const std::string& address, const std::string& cause)> on_drop;
  };

  /// `socket` listens, and outlives this.
  Listener(int socket, TlsContext tls, Callbacks callbacks, ListenerLimits limits = {});
  ~Listener();

 private:
  using SteadyTime = std::chrono::steady_clock::time_point;
  struct Stranger {
    TlsStream stream;
    std::string address;
    SteadyTime deadline;
    bool has_shaken_hands = false;
    OpeningReader reader;
  };
  using Place = std::list<Stranger>::iterator;

  bool run_once();
  void accept_some();
  void advance(Place stranger);
  void make_room();
  void drop(Place stranger, const std::string& cause);
  void forget(Place stranger);

  int socket_;
  TlsContext tls_;
  Callbacks callbacks_;
  ListenerLimits limits_;
  std::list<Stranger> strangers_;  ///< Oldest first.
  std::map<std::string, size_t> count_by_address_;
  SteadyTime accept_again_at_;
  Alarm stop_;
  std::jthread thread_;
};

}  // namespace troupe::link
