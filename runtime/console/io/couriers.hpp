#pragma once

#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "runtime/client/connection.hpp"
#include "runtime/console/model/readings.hpp"

namespace troupe::console {

/// Threads that carry requests to the daemon, each on a connection of its own. There is one more
/// whenever all are out, so that no request waits behind another.
class Couriers {
 public:
  using Answers = std::vector<std::pair<uint64_t, api::Response>>;

  explicit Couriers(Home home);
  /// It waits for no answer.
  ~Couriers();

  void send(Errand errand);
  /// It is readable while there is something to collect.
  int descriptor() const { return bell_.get(); }
  /// By ticket.
  Answers collect();

 private:
  struct Courier {
    std::optional<client::Connection> connection;  ///< Changed only under the lock.
    std::thread thread;
  };

  void hire();
  void work(Courier& courier);
  api::Response carry(Courier& courier, const api::Request& request,
                      std::unique_lock<std::mutex>& lock);

  Home home_;
  Fd bell_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::list<Courier> couriers_;
  std::deque<Errand> errands_;
  size_t unanswered_ = 0;
  Answers answers_;
  bool is_closing_ = false;
};

}  // namespace troupe::console
