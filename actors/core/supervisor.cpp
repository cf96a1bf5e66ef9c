#include "actors/core/supervisor.hpp"

#include <utility>

#include <caf/actor_system.hpp>

#include "protocol/records/text.hpp"

namespace troupe {
namespace {

constexpr std::string_view restart_deadline = "restart";

}  // namespace

void Supervisor::adopt(ChildSpec spec) {
  const auto number = next_number_++;
  auto vitals = context().directory.enter(std::move(spec.path), spec.kind);
  auto& child = children_[number] = {.vitals = std::move(vitals), .start = std::move(spec.start)};
  this->vitals().children = static_cast<uint32_t>(children_.size());
  start_child(number, child);
}

bool Supervisor::has_child(const std::string& path) const {
  return context().directory.vitals(path) != nullptr;
}

void Supervisor::start_child(Number number, Child& child) {
  child.told_to_stop = false;
  child.actor = child.start({&context(), child.vitals, &self().system(), child.condemned});
  running_[child.actor.id()] = number;
  self().monitor(child.actor);
}

void Supervisor::on_down(const caf::down_msg& down) {
  const auto running = running_.extract(down.source.id());
  if (!running) return;
  const auto number = running.mapped();
  auto& child = children_.at(number);
  child.actor = nullptr;
  if (is_ending()) {
    drop(number);
  } else if (!down.reason) {
    const auto vitals = child.vitals;
    drop(number);
    on_child_finished(vitals->path());
  } else if (!child.told_to_stop) {
    on_failure(number, child);
  }
  advance();
}

void Supervisor::on_failure(Number number, Child& child) {
  using Excess = RestartPolicy::Excess;
  if (child.failures == 0 || steady_now() - child.period_start > policy_.period) {
    child.period_start = steady_now();
    child.failures = 0;
  }
  const auto failure = child.vitals->last_failure();
  // A drill must not cost anyone their work.
  if (!failure.was_drill || policy_.excess != Excess::condemn) ++child.failures;
  if (child.failures > policy_.intensity) {
    child.condemned = policy_.excess == Excess::condemn;
    if (policy_.excess == Excess::escalate) {
      return fail(child.vitals->path() + " failed " + counted(child.failures, "time") + " in " +
                  to_text(policy_.period) + ", last with: " + failure.cause);
    }
  }
  const auto earlier = std::max<unsigned>(child.failures, 1) - 1;
  restarts_.emplace(steady_now() + backoff(policy_.first_backoff, earlier, policy_.longest_backoff),
                    number);
}

void Supervisor::drop(Number number) {
  context().directory.remove(children_.at(number).vitals->path());
  children_.erase(number);
  vitals().children = static_cast<uint32_t>(children_.size());
}

/// Moves the stop of the children from `first` on a step further. True once they are all down.
bool Supervisor::stop_from(Number first) {
  bool all_down = true;
  for (auto it = children_.rbegin(); it != children_.rend() && it->first >= first; ++it) {
    auto& child = it->second;
    if (!child.actor) continue;
    all_down = false;
    if (!std::exchange(child.told_to_stop, true)) {
      caf::anon_send_exit(child.actor, caf::exit_reason::user_shutdown);
    }
    if (policy_.ordered) break;
  }
  return all_down;
}

void Supervisor::advance() {
  if (is_ending()) {
    if (policy_.ordered || !std::exchange(told_all_to_stop_, true)) stop_from(0);
    if (!running_.empty()) return;
    while (!children_.empty()) drop(children_.begin()->first);
    return quit();
  }
  const bool with_the_rest = policy_.strategy == RestartPolicy::Strategy::rest_for_one;
  while (!restarts_.empty()) {
    const auto [due, number] = *restarts_.begin();
    if (with_the_rest && !stop_from(number)) return;
    if (due > steady_now()) {
      return arm(restart_deadline, std::chrono::ceil<Duration>(due - steady_now()),
                 Outlives::state);
    }
    const auto last = with_the_rest ? children_.end() : std::next(children_.find(number));
    for (auto it = children_.find(number); it != last; ++it) {
      it->second.vitals->count_restart();
      start_child(it->first, it->second);
    }
    restarts_.erase(restarts_.begin());
    if (with_the_rest)
      std::erase_if(restarts_, [n = number](auto other) { return other.second > n; });
  }
}

void Supervisor::on_deadline(std::string_view name) {
  if (name == restart_deadline) advance();
}

void Supervisor::wind_down() { advance(); }

StatusFields Supervisor::status() const {
  return {{"children", std::ssize(children_)}, {"awaiting_restart", std::ssize(restarts_)}};
}

}  // namespace troupe
