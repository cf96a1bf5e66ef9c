#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace troupe {

/// Calls functions at their times, on a thread of its own. Most alarms are cancelled long before
/// they are due, so only one that comes before the end of that thread's sleep wakes it.
///
/// Functions are called and destroyed without the lock, so they may set and cancel alarms. One that
/// is already due may ring although it is cancelled.
class Alarms {
 public:
  using Time = std::chrono::steady_clock::time_point;
  using Ring = std::function<void()>;
  struct Key {
    uint64_t owner = 0;
    uint64_t kind = 0;
    auto operator<=>(const Key&) const = default;
  };

  Alarms() = default;
  ~Alarms() { stop(); }
  Alarms(const Alarms&) = delete;
  Alarms& operator=(const Alarms&) = delete;

  /// Replaces the one with this key.
  void set(Key key, Time due, Ring ring);
  void cancel(Key key);
  void cancel_all_of(uint64_t owner);
  void cancel_all();
  /// None rings after this has returned.
  void stop();

 private:
  struct Alarm {
    Time due;
    Ring ring;
  };

  /// Needs the lock. Empty if there is none.
  Ring take(Key key);
  void ring_in_turn();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Key, Alarm> by_key_;
  std::set<std::pair<Time, Key>> by_time_;
  Time sleeps_until_ = Time::max();
  bool is_stopped_ = false;
  std::thread thread_{[this] { ring_in_turn(); }};
};

}  // namespace troupe
