#include "runtime/gateway/socket/turns.hpp"

namespace troupe {

void Turns::await(uint32_t uid, Begin begin) {
  if (free_ == 0) return waiting_[uid].push_back(std::move(begin));
  --free_;
  last_served_ = uid;
  if (!begin()) ++free_;
}

void Turns::end() {
  for (++free_; free_ > 0 && !waiting_.empty();) {
    auto next = waiting_.upper_bound(last_served_);
    if (next == waiting_.end()) next = waiting_.begin();
    const auto uid = next->first;
    auto begin = std::move(next->second.front());
    next->second.pop_front();
    if (next->second.empty()) waiting_.erase(next);
    await(uid, std::move(begin));
  }
}

}  // namespace troupe
