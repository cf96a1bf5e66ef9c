#pragma once

#include <iterator>
#include <random>

#include "protocol/records/time.hpp"

namespace troupe::simulation {

/// Seeded chance. It avoids the standard distributions, which differ between libraries.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_{seed} {}

  uint64_t bits() { return engine_(); }
  /// Both ends included.
  int between(int least, int most) { return least + static_cast<int>(bits() % (most - least + 1)); }
  Duration between(Duration least, Duration most) {
    return least + Duration{bits() % ((most - least).count() + 1)};
  }
  Duration seconds(int least, int most) { return std::chrono::seconds{between(least, most)}; }
  bool percent(int chance) { return between(1, 100) <= chance; }

  /// `choices` must not be empty.
  template <class Choices>
  auto& pick(Choices& choices) {
    return *std::next(std::begin(choices), bits() % std::size(choices));
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return pick(choices);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace troupe::simulation
