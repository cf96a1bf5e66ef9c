#include "runtime/simulation/world/world.hpp"

#include <algorithm>

namespace troupe::simulation {

using namespace std::chrono_literals;

Refusal daemon_is_down() { return {RefusalKind::unavailable, "the daemon is not running"}; }

World::World(Scene& scene, ClusterConfig config, const std::vector<MachinePlan>& plans,
             const DaemonFactory& make_daemon)
    : scene{scene}, disk{scene}, pace_{scene.dice.one_of({0us, 10us, 100us, 500us})} {
  configs.push_back(std::move(config));
  for (const auto& plan : plans) {
    machines.emplace_back(scene, plan,
                          [this, make_daemon](Machine& host) { return make_daemon(*this, host); });
    if (plan.is_controller) controllers_.push_back(&machines.back());
  }
  if (controllers_.size() > 1) {
    lease_.emplace(scene, disk, controllers_, scene.dice.seconds(2, 15));
  }
}

void World::run_for(Duration span) {
  // Tens of times what a busy run needs.
  constexpr uint64_t most_messages = 3'000'000;
  auto& agenda = scene.agenda;
  const auto end = agenda.now() + span;
  std::vector<Daemon*> busy;
  while (agenda.now() < end && !scene.violation()) {
    if (agenda.run_next()) continue;
    const auto now = agenda.now();
    auto next = std::min(end, agenda.next_due());
    busy.clear();
    for (const auto& machine : machines) {
      auto* daemon = machine.daemon();
      if (daemon == nullptr) continue;
      const auto timer = daemon->next_timer();
      if (timer <= now) daemon->catch_up();
      next = std::min(next, timer);
      if (now < daemon->frozen_until) {
        next = std::min(next, daemon->frozen_until);
      } else if (daemon->has_messages()) {
        busy.push_back(daemon);
      }
    }
    if (!busy.empty()) {
      auto* daemon = scene.dice.pick(busy);
      daemon->catch_up();
      daemon->step();
      agenda.on_message();
      next = std::min(next, now + pace_);
      if (++messages_ > most_messages) scene.violate(Promise::it_heals, "the actors never rest");
    }
    agenda.pass_to(next);
  }
}

Machine& World::machine(const std::string& name) {
  const auto found = std::ranges::find(machines, name, &Machine::name);
  if (found == machines.end()) throw std::logic_error{"there is no machine " + name};
  return *found;
}

void World::call(const User& user, api::Request request, std::function<void(api::Response)> reply) {
  if (auto* daemon = controller().daemon()) {
    return daemon->call(user, std::move(request), std::move(reply));
  }
  scene.agenda.after({}, [reply = std::move(reply)] { reply(daemon_is_down()); });
}

}  // namespace troupe::simulation
