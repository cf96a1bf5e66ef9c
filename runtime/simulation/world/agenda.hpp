#pragma once

#include <deque>
#include <functional>
#include <map>

#include "protocol/records/time.hpp"

namespace troupe::simulation {

inline constexpr Duration never = Duration::max();

/// The virtual clock, and what is to happen outside the daemons. Times count from a run's start.
class Agenda {
 public:
  using Action = std::function<void()>;

  Duration now() const { return now_; }
  Duration next_due() const { return actions_.empty() ? never : actions_.begin()->first; }
  void pass_to(Duration time) { now_ = std::max(now_, time); }

  /// Actions of the same time keep their order.
  void at(Duration time, Action action) { actions_.emplace(time, std::move(action)); }
  void after(Duration delay, Action action) { at(now_ + delay, std::move(action)); }
  /// Runs one action, if one is due.
  bool run_next();

  /// Actors are mostly idle, so an action at a random time would seldom find one in mid-stride.
  /// This one comes that many messages after the next `stir`.
  void ambush(int messages, Action action) { ambushes_.push_back({messages, std::move(action)}); }
  /// Something has begun that takes several messages to finish.
  void stir() { is_stirred_ = !ambushes_.empty(); }
  void on_message();

 private:
  struct Ambush {
    int messages_left = 0;
    Action action;
  };

  Duration now_{};
  std::multimap<Duration, Action> actions_;
  std::deque<Ambush> ambushes_;
  bool is_stirred_ = false;
};

}  // namespace troupe::simulation
