#include "runtime/daemon/tree/alarms.hpp"

#include <utility>
#include <vector>

namespace troupe {

void Alarms::set(Key key, Time due, Ring ring) {
  std::unique_lock lock{mutex_};
  const auto replaced = take(key);
  by_key_.emplace(key, Alarm{due, std::move(ring)});
  by_time_.emplace(due, key);
  const bool would_oversleep = due < sleeps_until_;
  lock.unlock();
  if (would_oversleep) changed_.notify_one();
}

void Alarms::cancel(Key key) {
  std::unique_lock lock{mutex_};
  const auto cancelled = take(key);
  lock.unlock();
}

void Alarms::cancel_all_of(uint64_t owner) {
  std::vector<Ring> cancelled;
  const std::lock_guard lock{mutex_};
  auto alarm = by_key_.lower_bound({owner, 0});
  while (alarm != by_key_.end() && alarm->first.owner == owner) {
    cancelled.push_back(take(alarm++->first));
  }
}

void Alarms::cancel_all() {
  std::unique_lock lock{mutex_};
  by_time_.clear();
  const auto cancelled = std::exchange(by_key_, {});
  lock.unlock();
}

void Alarms::stop() {
  cancel_all();
  std::unique_lock lock{mutex_};
  is_stopped_ = true;
  lock.unlock();
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

Alarms::Ring Alarms::take(Key key) {
  const auto entry = by_key_.extract(key);
  if (!entry) return {};
  by_time_.erase({entry.mapped().due, key});
  return std::move(entry.mapped().ring);
}

void Alarms::ring_in_turn() {
  std::unique_lock lock{mutex_};
  while (!is_stopped_) {
    sleeps_until_ = by_time_.empty() ? Time::max() : by_time_.begin()->first;
    if (sleeps_until_ > Time::clock::now()) {
      changed_.wait_until(lock, sleeps_until_);
      continue;
    }
    auto ring = take(by_time_.begin()->second);
    lock.unlock();
    std::exchange(ring, {})();
    lock.lock();
  }
}

}  // namespace troupe
