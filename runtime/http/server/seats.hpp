#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>

#include "protocol/records/ids.hpp"
#include "runtime/http/server/server_limits.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::http {

/// The open connections, and what each user holds of them. For any thread.
class Seats {
  struct Seat {
    Fd socket;
    std::optional<uint32_t> uid;  ///< Of the token that it is serving.
    size_t body_bytes = 0;
    bool is_dropped = false;
  };

 public:
  using Ticket = std::list<Seat>::iterator;

  explicit Seats(const ServerLimits& limits) : limits_{limits} {}

  /// If all are taken, it drops the connection that has gone longest without serving a token.
  Ticket take(Fd socket);
  /// Closes its socket.
  void leave(Ticket seat);

  /// These two throw Failure at a limit.
  void begin_serving(Ticket seat, const User& user);
  void hold_body(Ticket seat, size_t bytes);
  void end_serving(Ticket seat);

  /// Drops every connection, and returns once all have left.
  void clear();

 private:
  struct Holding {
    size_t connections = 0;
    size_t body_bytes = 0;
  };

  static void drop(Seat& seat);

  const ServerLimits& limits_;
  std::mutex mutex_;
  std::condition_variable emptied_;
  std::list<Seat> seats_;  ///< By when they came, or last served a token.
  std::map<uint32_t, Holding> by_user_;
  Holding in_all_;
};

}  // namespace troupe::http
