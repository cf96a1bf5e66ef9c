#include "runtime/cli/acting.hpp"

#include <algorithm>

#include "runtime/cli/output.hpp"

namespace troupe::cli {

void Acting::note(Effect effect) {
  if (!effect.detail.empty()) say(effect.detail);
  effects_.push_back(std::move(effect));
}

int Acting::conclude(bool json) const {
  if (json) print_json(effects_);
  return std::ranges::all_of(effects_, &Effect::done) ? 0 : 1;
}

}  // namespace troupe::cli
