#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>

namespace troupe {

/// Lets only a few costly requests be under way at once. The users who wait take turns, so a flood
/// from one delays another by a single request.
class Turns {
 public:
  /// False if the request has given up meanwhile, and needs no `end`.
  using Begin = std::function<bool()>;

  explicit Turns(size_t at_once) : free_{at_once} {}

  /// Runs `begin` now, or within the `end` of another.
  void await(uint32_t uid, Begin begin);
  void end();

 private:
  size_t free_;
  std::map<uint32_t, std::deque<Begin>> waiting_;
  uint32_t last_served_ = 0;
};

}  // namespace troupe
