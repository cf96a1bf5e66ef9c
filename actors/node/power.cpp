#include "actors/node/power.hpp"

#include <utility>

#include "protocol/records/text.hpp"

namespace troupe {
namespace {

/// A provider answers by the pool's timeout, so this is for an answer that was lost.
constexpr Duration provider_grace = std::chrono::seconds{5};

Duration pause_after(uint32_t failures, const PowerPool& pool) {
  return failures == 0 ? Duration{} : backoff(pool.retry, failures - 1, pool.retry * 64);
}

}  // namespace

PowerMachine::PowerMachine(const NodeRecord& stored, uint64_t first_serial)
    : phase_{stored.power == Power::on                               ? Phase::on
             : stored.power == Power::booting                        ? Phase::booting
             : stored.power == Power::off && !stored.is_suspend_owed ? Phase::off
                                                                     : Phase::suspending},
      serial_{first_serial},
      up_asked_{stored.power == Power::booting},
      down_asked_{stored.power_down_asked} {}

bool PowerMachine::enter(Phase phase, std::optional<Duration> due) {
  phase_ = phase;
  due_ = due;
  has_begun_ = false;
  // A suspend's fault may come late, and still counts.
  if (action() || phase == Phase::on) ++serial_;
  return true;
}

bool PowerMachine::suspend(std::string cause) {
  cause_ = std::move(cause);
  down_asked_ = false;
  suspend_fault_.clear();
  return enter(Phase::suspending);
}

bool PowerMachine::fail_boot(const std::string& fault, const PowerView& view) {
  rest_until_ = view.clock + pause_after(++failed_boots_, view.pool);
  up_asked_ = false;
  warning_ = "its last boot failed: " + fault;
  // What half came up must not be left running.
  suspend("its boot failed: " + fault);
  const bool is_unheeded = view.pool.resume_failed.empty() && view.pool.provider.empty();
  return is_unheeded || enter(Phase::reporting_failure);
}

void PowerMachine::on_heartbeat(const PowerView& view) {
  if (phase_ == Phase::booting) {
    warning_.clear();
  } else if (phase_ == Phase::off || phase_ == Phase::resting) {
    warning_ = "it was believed to be off, but its daemon is running";
  } else if (phase_ == Phase::listening) {
    const auto fault = suspend_fault_.empty()
                           ? "it still ran " + to_text(view.pool.suspend_timeout) +
                                 " after the suspend program began"
                           : suspend_fault_;
    warning_ = "its suspend failed, and is tried again when it is idle: " + fault;
    ++failed_suspends_;
  } else {
    return;
  }
  failed_boots_ = 0;
  rest_until_ = {};
  up_asked_ = false;
  enter(Phase::on);
}

void PowerMachine::on_progress(const PowerProgress& progress, const PowerView& view) {
  if (progress.serial != serial_) return;
  if (progress.is_cut_off) return void(action() && enter(phase_));
  const auto& pool = view.pool;
  if (!progress.result) {
    if (!action() || std::exchange(has_begun_, true)) return;
    due_ = view.clock + (phase_ == Phase::booting      ? pool.resume_timeout
                         : phase_ == Phase::suspending ? pool.suspend_timeout
                                                       : pool.resume_timeout + provider_grace);
    return;
  }
  // Success proves nothing: only a heartbeat, or the lack of one, shows that a program has worked.
  const auto& fault = progress.result->fault;
  if (phase_ == Phase::reporting_failure) {
    if (!fault.empty()) warning_ += "; then " + fault;
    enter(Phase::suspending);
  } else if (!fault.empty() && phase_ == Phase::booting) {
    fail_boot(fault, view);
  } else if (!fault.empty() && power() != Power::on) {
    suspend_fault_ = fault;
    enter(Phase::listening);
  }
}

void PowerMachine::ask_up(bool is_lost) {
  down_asked_ = false;
  rest_until_ = {};
  up_asked_ = power() != Power::on || is_lost;
  if (power() == Power::on) enter(Phase::on);
  if (phase_ == Phase::resting) enter(Phase::off);
}

void PowerMachine::ask_down() {
  up_asked_ = false;
  down_asked_ = power() == Power::on || power() == Power::booting;
}

bool PowerMachine::step(const PowerView& view) {
  const bool is_due = due_ && *due_ <= view.clock;
  const bool is_wanted = view.occupancy && view.occupancy->wanted;
  switch (phase_) {
    case Phase::on: return step_while_on(view);
    case Phase::withdrawing:
      if (view.is_vacant) return suspend(down_asked_ ? "it was asked to" : "it was idle");
      return !down_asked_ && view.occupancy && !view.occupancy->idle && enter(Phase::on);
    case Phase::reporting_failure: return is_due && enter(Phase::suspending);
    case Phase::suspending: return is_due && enter(Phase::listening);
    case Phase::listening: return !view.is_heard && fall_silent(view);
    case Phase::resting: return is_due && fall_silent(view);
    case Phase::off: return step_while_off(view);
    case Phase::booting:
      if (is_due) {
        return fail_boot("it did not join within " + to_text(view.pool.resume_timeout), view);
      }
      // Its turn has not come, and the queue no longer needs it.
      return !has_begun_ && !up_asked_ && view.occupancy && !is_wanted && enter(Phase::off);
  }
  return false;
}

bool PowerMachine::step_while_on(const PowerView& view) {
  if (view.is_lost && (view.is_open || up_asked_)) return suspend("it fell silent");
  if (down_asked_) return enter(Phase::withdrawing);
  if (!view.occupancy) {
    due_.reset();
    return false;
  }
  const auto& [serial, idle, wanted, uses] = *view.occupancy;
  const bool was_used = std::exchange(uses_, uses) != uses;
  if (!idle || wanted || !view.is_open) {
    due_.reset();
  } else {
    if (!due_ || was_used) idle_since_ = view.clock;
    due_ = idle_since_ + view.pool.idle + pause_after(failed_suspends_, view.pool);
  }
  return due_ && *due_ <= view.clock && enter(Phase::withdrawing);
}

bool PowerMachine::step_while_off(const PowerView& view) {
  down_asked_ = false;
  if (up_asked_ || (view.occupancy && view.occupancy->wanted)) return enter(Phase::booting);
  return due_ && *due_ <= view.clock && suspend("its last suspend failed");
}

bool PowerMachine::fall_silent(const PowerView& view) {
  if (view.clock < rest_until_) return enter(Phase::resting, rest_until_);
  if (suspend_fault_.empty()) {
    failed_suspends_ = 0;
    if (failed_boots_ == 0) warning_.clear();
    return enter(Phase::off);
  }
  // Silent, but perhaps still paid for.
  warning_ = "its suspend failed, and is tried again: " + suspend_fault_;
  return enter(Phase::off, view.clock + pause_after(++failed_suspends_, view.pool));
}

std::optional<PowerAction> PowerMachine::action() const {
  if (phase_ == Phase::booting) return PowerAction::resume;
  if (phase_ == Phase::reporting_failure) return PowerAction::resume_failed;
  if (phase_ == Phase::suspending) return PowerAction::suspend;
  return std::nullopt;
}

Power PowerMachine::power() const {
  if (phase_ <= Phase::withdrawing) return Power::on;
  if (phase_ <= Phase::listening) return Power::shutting_down;
  return phase_ == Phase::booting ? Power::booting : Power::off;
}

bool PowerMachine::allows_work() const {
  return !down_asked_ && (phase_ == Phase::on || phase_ == Phase::off || phase_ == Phase::booting);
}

std::string PowerMachine::detail() const {
  const auto turn = wish() ? "; its program waits for its turn" : "";
  switch (power()) {
    case Power::on:
      if (phase_ == Phase::on) return "";
      return down_asked_ ? "it powers down once its jobs have ended" : "about to power down";
    case Power::shutting_down:
      return (cause_.empty() ? "powering down" : "powering down, as " + cause_) + turn;
    case Power::booting: return std::string{"booting"} + turn;
    case Power::off:
      if (phase_ == Phase::off) return "off";
      return "off, and may be booted again after a pause, as " + cause_;
  }
  return "";
}

}  // namespace troupe
