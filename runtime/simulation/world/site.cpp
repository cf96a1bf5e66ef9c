#include "runtime/simulation/world/site.hpp"

#include "protocol/records/text.hpp"

namespace troupe::simulation {

using namespace std::chrono_literals;

namespace {

ProgramRun run_program(Dice& dice, std::string_view role, Misconduct conduct, Duration timeout) {
  const auto takes = conduct == Misconduct::hangs ? timeout : dice.between(1ms, 800ms);
  if (conduct != Misconduct::hangs && conduct != Misconduct::fails) return {takes};
  return {takes, {"the " + std::string{role} + " failed: " + std::string{broken_node}}};
}

void switch_power(Scene& scene, Machine& machine, bool to_on, Duration delay) {
  scene.agenda.after(delay, [&machine, to_on, order = ++machine.power_orders] {
    if (order == machine.power_orders) to_on ? machine.power_on() : machine.power_off();
  });
}

}  // namespace

bool is_set(Hook hook, const Hooks& hooks) {
  const std::array paths{&hooks.prolog, &hooks.epilog, &hooks.job_ended, &hooks.health_check};
  return !paths.at(static_cast<size_t>(hook))->empty();
}

ProgramRun run_hook(Scene& scene, Machine& machine, const ClusterConfig& config, Hook hook,
                    const std::optional<HookedAttempt>& about) {
  if (!is_set(hook, config.hooks)) return {};
  const auto conduct = machine.hooks[hook].at(scene.now());
  if (about || conduct != Misconduct::none) {
    auto story = "runs the hook " + std::string{name_of(hook)};
    if (about) story += " for " + to_text(about->attempt);
    if (about && about->outcome) story += ", told " + std::to_string(exit_code(*about->outcome));
    if (conduct != Misconduct::none) story += "; it " + std::string{name_of(conduct)};
    scene.note(machine.name(), story);
  }
  if (about) {
    for (auto* observer : scene.observers) observer->on_hook(hook, *about);
  }
  return run_program(scene.dice, name_of(hook), conduct, config.timeouts.hook);
}

ProgramRun run_power_program(World& world, const PowerPool& pool, PowerAction action,
                             const std::vector<std::string>& nodes) {
  auto& scene = world.scene;
  const bool boots = action == PowerAction::resume;
  auto conduct_of_all = Misconduct::none;
  for (const auto& node : nodes) {
    auto& machine = world.machine(node);
    const auto conduct = machine.power_programs[action].at(scene.now());
    scene.note(node,
               "gets a run of the program " + std::string{name_of(action)} +
                   (conduct == Misconduct::none ? "" : ", which " + std::string{name_of(conduct)}));
    if (conduct == Misconduct::fails || conduct == Misconduct::hangs) conduct_of_all = conduct;
    if (action == PowerAction::resume_failed) continue;
    if (conduct == Misconduct::none) {
      switch_power(scene, machine, boots, scene.dice.between(200ms, boots ? 10s : 3s));
    } else if (conduct == Misconduct::dawdles && boots) {
      scene.agenda.after(pool.resume_timeout + scene.dice.seconds(1, 30),
                         [&machine] { machine.power_on(); });
    }
  }
  return run_program(scene.dice, name_of(action), conduct_of_all,
                     boots ? pool.resume_timeout : pool.suspend_timeout);
}

}  // namespace troupe::simulation
