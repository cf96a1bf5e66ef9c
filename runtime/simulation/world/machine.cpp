#include "runtime/simulation/world/machine.hpp"

#include <utility>

namespace troupe::simulation {

Machine::Machine(Scene& scene, MachinePlan plan, DaemonFactory make_daemon)
    : host{scene, plan.name, plan.clock_skew},
      scene_{scene},
      plan_{std::move(plan)},
      make_daemon_{std::move(make_daemon)} {}

Machine::~Machine() {
  is_on_ = false;
  if (daemon_) daemon_->is_dead = true;
  daemon_.reset();
}

void Machine::power_on() {
  if (std::exchange(is_on_, true)) return;
  scene_.note(name(), "boots");
  host.boot();
  start_daemon();
}

void Machine::power_off() {
  if (!std::exchange(is_on_, false)) return;
  scene_.note(name(), "goes off");
  is_standing_by_ = false;
  if (daemon() != nullptr) {
    down_since_ = scene_.now();
    daemon_->is_dead = true;
  }
  daemon_.reset();
  host.lose_power(plan_.returns_empty);
}

void Machine::kill_daemon(Duration downtime) {
  if (daemon() == nullptr) return;
  daemon_->is_dead = true;
  down_since_ = scene_.now();
  scene_.agenda.after({}, [this] {
    if (daemon() == nullptr) daemon_.reset();
  });
  scene_.agenda.after(downtime, [this] { start_daemon(); });
}

void Machine::start_daemon() {
  if (!is_on_ || daemon() != nullptr) return;
  scene_.note(name(), "its daemon starts");
  is_standing_by_ = true;
  if (!plan_.shares_store) take_over();
}

void Machine::take_over() {
  is_standing_by_ = false;
  daemon_.reset();
  daemon_ = make_daemon_(*this);
  trouble_for({});
}

void Machine::trouble_for(Duration span) {
  troubled_until_ = std::max(troubled_until_, scene_.now() + span);
}

Duration Machine::calm_for() const {
  return daemon() == nullptr ? Duration{} : std::max(scene_.now() - troubled_until_, Duration{});
}

Duration Machine::down_for() const {
  if (daemon() != nullptr) return {};
  return std::max(scene_.now() - std::max(down_since_, troubled_until_), Duration{});
}

}  // namespace troupe::simulation
