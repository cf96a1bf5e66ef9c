#include "runtime/simulation/plot/faults.hpp"

namespace troupe::simulation {

Faults::Faults(World& world, Duration storm) : world_{world}, storm_{storm} {
  auto& dice = world.scene.dice;
  auto& agenda = world.scene.agenda;
  // With all kinds in every run, the gross ones would hide what the subtle ones can do.
  const auto kinds = fault_kinds();
  for (int left = dice.between(4, 30); left > 0; --left) kinds_.push_back(dice.pick(kinds));
  if (world.controllers().size() > 1) {
    const auto further = fail_over_kinds();
    for (auto left = 1 + kinds_.size() / 3; left > 0; --left) kinds_.push_back(dice.pick(further));
  }
  Duration at{};
  for (int left = dice.between(16, 32); left > 0; --left) {
    // Recovery is the likeliest time for a bug, so some faults follow closely on others.
    at = dice.percent(30)
             ? at + dice.between(Duration{}, std::chrono::milliseconds{dice.one_of({10, 2000})})
             : dice.between(Duration{}, storm * 9 / 10);
    agenda.at(at, [this, &dice, &agenda] {
      dice.percent(40) ? strike() : agenda.ambush(dice.between(0, 15), [this] { strike(); });
    });
  }
}

void Faults::strike() {
  constexpr int most_tries = 30;
  auto& scene = world_.scene;
  auto& dice = scene.dice;
  if (scene.now() >= storm_) return;
  const auto& timeouts = world_.timeouts();
  for (int tries = 0; tries < most_tries; ++tries) {
    const auto longest = dice.one_of<Duration>(
        {std::chrono::seconds{1}, timeouts.unresponsive, timeouts.lost, 2 * timeouts.lost});
    const auto span = dice.between(longest / 4, longest);
    const Blow blow{world_, dice, dice.pick(world_.machines), span, scene.now() + span};
    const auto story = dice.pick(kinds_)(blow);
    if (story.empty()) continue;
    scene.note("FAULT", story);
    end_ = std::max(end_, blow.until);
    return void(++count_);
  }
}

}  // namespace troupe::simulation
