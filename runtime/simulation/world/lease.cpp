#include "runtime/simulation/world/lease.hpp"

namespace troupe::simulation {

using namespace std::chrono_literals;

Lease::Lease(Scene& scene, const Disk& disk, std::vector<Machine*> controllers, Duration term)
    : scene_{scene},
      disk_{disk},
      controllers_{std::move(controllers)},
      term_{term},
      delusion_{scene.dice.between(0s, 8s)},
      holder_{controllers_.front()} {
  scene_.agenda.after({}, [this] { go_round(); });
}

void Lease::go_round() {
  tend(*scene_.dice.pick(controllers_));
  scene_.agenda.after(scene_.dice.between(50ms, 500ms), [this] { go_round(); });
}

void Lease::tend(Machine& controller) {
  const auto now = scene_.now();
  const bool reaches_store = now >= controller.cut_from_store_until;
  if (controller.is_standing_by() && reaches_store && is_free() && now >= disk_.full_until) {
    scene_.note(controller.name(), "takes the lease");
    holder_ = &controller;
    controller.take_over();
  }
  const auto* daemon = controller.daemon();
  if (daemon == nullptr) return;
  auto& steps_down_at = steps_down_at_[&controller];
  if (now < daemon->frozen_until) {
    steps_down_at = std::max(steps_down_at, daemon->frozen_until + delusion_);
  } else if (holder_ == &controller && reaches_store) {
    expires_at_ = now + term_;
    steps_down_at = expires_at_ + delusion_;
  } else if (now >= steps_down_at) {
    scene_.note(controller.name(), "finds that it has lost the lease");
    controller.kill_daemon(scene_.dice.between(0s, 1s));
  }
}

/// The store hears at once of a daemon that dies, but not of a machine that does.
bool Lease::is_free() const {
  const bool has_hung_up = holder_->is_on() && holder_->daemon() == nullptr &&
                           scene_.now() >= holder_->cut_from_store_until;
  return has_hung_up || scene_.now() >= expires_at_;
}

}  // namespace troupe::simulation
