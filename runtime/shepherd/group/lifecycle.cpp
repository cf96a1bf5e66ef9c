#include "runtime/shepherd/group/lifecycle.hpp"

#include <sys/wait.h>

#include <algorithm>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/spool/step_records.hpp"
#include "runtime/shepherd/system/processes.hpp"

namespace troupe::shepherd {
namespace {

/// A KILL can miss a process that is just being forked.
constexpr std::chrono::seconds kill_repetition{1};

Outcome end_of(const std::string& name, int wait_status) {
  Outcome end{.state = JobState::failed,
              .detail = "task " + name + ' ' + ending_predicate(wait_status)};
  if (WIFSIGNALED(wait_status)) end.signal = WTERMSIG(wait_status);
  if (WIFEXITED(wait_status)) end.exit_status = WEXITSTATUS(wait_status);
  return end;
}

/// Events have Nomad's words, which its users' scripts look for.
std::string exhaustion_text(const RestartRule& rule) {
  if (rule.attempts == 0) return "Policy allows no restarts";
  return "Exceeded allowed attempts " + std::to_string(rule.attempts) + " in interval " +
         to_text(rule.interval) + " and mode is \"fail\"";
}

}  // namespace

bool Lifecycle::Member::is_sidecar() const {
  return plan->is_sidecar &&
         (plan->phase == TaskPhase::before || plan->phase == TaskPhase::alongside);
}

int Lifecycle::Member::turn_to_stop() const {
  if (plan->is_leader) return 0;
  return is_sidecar() ? 2 : 1;
}

Lifecycle::Lifecycle(const std::vector<Task>& tasks, Deadline now, Instant stamp)
    : now_{now}, stamp_{stamp} {
  members_.reserve(tasks.size());
  for (const auto& task : tasks) {
    members_.push_back({.plan = &task.plan.value(),
                        .report = {.name = task.name},
                        .interval_ends_at = now + task.plan->restart.interval});
    note(members_.back(), {.kind = TaskEventKind::received});
  }
}

void Lifecycle::set_time(Deadline now, Instant stamp) {
  now_ = now;
  stamp_ = stamp;
}

std::optional<Lifecycle::Order> Lifecycle::next_order() {
  for (size_t task = 0; task < members_.size(); ++task) {
    if (const auto deed = next_deed(members_[task])) return Order{task, *deed};
  }
  return std::nullopt;
}

std::optional<Lifecycle::Deed> Lifecycle::next_deed(Member& member) {
  if (member.is_dead()) return std::nullopt;
  if (!member.is_doomed) {
    if (!may_start(member)) return std::nullopt;
    member.stage = Stage::starting;
    return Deed::start;
  }
  if (member.kill_at == never && has_turn_to_stop(member)) {
    member.signal_at = now_ + member.plan->kill_delay;
    member.kill_at = member.signal_at + member.plan->kill_timeout;
    note(member, {.kind = TaskEventKind::killing,
                  .detail = "Sent interrupt. Waiting " + to_text(member.plan->kill_timeout) +
                            " before force killing"});
  }
  if (member.stage == Stage::running && now_ >= member.signal_at) {
    member.signal_at = never;
    return Deed::signal;
  }
  if (now_ < member.kill_at) return std::nullopt;
  member.kill_at = now_ + kill_repetition;
  return Deed::kill;
}

bool Lifecycle::may_start(const Member& member) const {
  if (member.stage != Stage::waiting) {
    return member.stage == Stage::resting && now_ >= member.restart_at;
  }
  const auto phase = member.plan->phase;
  return std::ranges::all_of(members_, [&](const Member& other) {
    if (other.plan->phase >= phase) return true;
    if (phase == TaskPhase::after) return other.is_dead();
    const bool runs_on = other.is_sidecar() || other.plan->phase == TaskPhase::main;
    return runs_on ? other.report.started_at.has_value() : other.is_dead();
  });
}

bool Lifecycle::has_turn_to_stop(const Member& member) const {
  return std::ranges::none_of(members_, [&](const Member& other) {
    return other.is_doomed && !other.is_dead() && other.turn_to_stop() < member.turn_to_stop();
  });
}

Deadline Lifecycle::next_deadline() const {
  auto next = never;
  for (const auto& member : members_) {
    if (member.stage == Stage::resting) next = std::min(next, member.restart_at);
    if (member.stage == Stage::running) next = std::min(next, member.signal_at);
    if (!member.is_dead()) next = std::min(next, member.kill_at);
  }
  return next;
}

void Lifecycle::on_set_up(size_t task) { note(members_[task], {.kind = TaskEventKind::set_up}); }

void Lifecycle::on_set_up_failed(size_t task, const std::string& cause) {
  give_up_start(members_[task], TaskEventKind::set_up_failed, cause);
}

void Lifecycle::on_start_failed(size_t task, const std::string& cause) {
  give_up_start(members_[task], TaskEventKind::start_failed, cause);
}

void Lifecycle::give_up_start(Member& member, TaskEventKind kind, const std::string& cause) {
  note(member, {.kind = kind, .detail = cause});
  if (member.is_doomed) return finish(member, false);
  member.last_end = {.state = member.report.started_at ? JobState::failed : JobState::launch_failed,
                     .detail = "task " + member.report.name + " could not start: " + cause};
  const auto& rule = member.plan->restart;
  note(member, {.kind = TaskEventKind::not_restarting,
                .detail = rule.attempts == 0 ? exhaustion_text(rule) : "Error was unrecoverable"});
  finish(member, true);
}

void Lifecycle::on_started(size_t task) {
  auto& member = members_[task];
  member.stage = Stage::running;
  member.report.state = TaskState::running;
  member.report.started_at = stamp_;
  note(member, {.kind = TaskEventKind::started});
}

void Lifecycle::on_ended(size_t task, int wait_status, const std::string& remark) {
  auto& member = members_[task];
  const auto& end = member.last_end = end_of(member.report.name, wait_status);
  note(member, {.kind = TaskEventKind::terminated,
                .exit_status = end.signal ? 128 + *end.signal : end.exit_status,
                .signal = end.signal,
                .detail = remark});
  if (member.kill_at != never) note(member, {.kind = TaskEventKind::killed});
  // A sidecar is meant to last, so for it even a success is an end too soon.
  if (member.is_doomed || (wait_status == 0 && !member.is_sidecar())) return finish(member, false);
  restart_or_fail(member);
}

void Lifecycle::restart_or_fail(Member& member) {
  const auto& rule = member.plan->restart;
  if (now_ > member.interval_ends_at) {
    member.interval_ends_at = now_ + rule.interval;
    member.ends_in_interval = 0;
  }
  const bool is_exhausted = ++member.ends_in_interval > rule.attempts;
  if (is_stopped_ || (is_exhausted && !rule.persists)) {
    note(member, {.kind = TaskEventKind::not_restarting,
                  .detail = is_stopped_ ? "the job is being stopped" : exhaustion_text(rule)});
    return finish(member, true);
  }
  member.restart_at =
      std::max<Deadline>(now_ + rule.delay, is_exhausted ? member.interval_ends_at : now_);
  member.stage = Stage::resting;
  member.report.state = TaskState::pending;
  ++member.report.restarts;
  const auto delay = std::chrono::ceil<Duration>(member.restart_at - now_);
  note(member, {.kind = TaskEventKind::restarting, .detail = "in " + to_text(delay)});
}

void Lifecycle::finish(Member& member, bool has_failed) {
  bury(member);
  member.report.has_failed = has_failed;
  if (has_failed && !first_failure_) first_failure_ = member.last_end;
  const auto keeps_group_alive = [](const Member& other) {
    return !other.is_dead() && !other.is_sidecar() && other.plan->phase != TaskPhase::after;
  };
  if (has_failed) {
    wind_down(TaskEventKind::sibling_failed,
              "Task's sibling \"" + member.report.name + "\" failed");
  } else if (member.plan->is_leader) {
    wind_down(TaskEventKind::leader_ended, "task " + member.report.name + " has ended");
  } else if (std::ranges::none_of(members_, keeps_group_alive)) {
    wind_down(TaskEventKind::main_ended, {});
  }
}

void Lifecycle::wind_down(TaskEventKind why, const std::string& detail) {
  for (auto& member : members_) {
    if (member.is_dead() || member.is_doomed || member.plan->phase == TaskPhase::after) continue;
    note(member, {.kind = why, .detail = detail});
    doom(member);
  }
}

void Lifecycle::stop() {
  if (std::exchange(is_stopped_, true)) return;
  for (auto& member : members_) {
    const bool is_yet_to_clear_up =
        member.plan->phase == TaskPhase::after && member.stage == Stage::waiting;
    if (!member.is_dead() && !is_yet_to_clear_up) doom(member);
  }
}

void Lifecycle::doom(Member& member) {
  member.is_doomed = true;
  if (member.stage == Stage::starting || member.stage == Stage::running) return;
  note(member, {.kind = TaskEventKind::killing});
  bury(member);
}

void Lifecycle::bury(Member& member) {
  member.stage = Stage::dead;
  member.report.state = TaskState::dead;
  member.report.ended_at = stamp_;
}

void Lifecycle::note(Member& member, TaskEvent event) {
  event.at = stamp_;
  add_event(member.report, std::move(event));
}

bool Lifecycle::is_starting() const {
  return std::ranges::count(members_, Stage::starting, &Member::stage) > 0;
}

bool Lifecycle::is_over() const { return std::ranges::all_of(members_, &Member::is_dead); }

std::vector<TaskReport> Lifecycle::take_changes() {
  std::vector<TaskReport> changes;
  for (auto& member : members_) {
    if (member.serial_taken == member.report.serial) continue;
    member.serial_taken = member.report.serial;
    changes.push_back(member.report);
  }
  return changes;
}

Outcome Lifecycle::outcome() const {
  if (first_failure_) return *first_failure_;
  if (!is_stopped_) {
    return {.state = JobState::succeeded, .exit_status = 0, .detail = ending_text(0)};
  }
  const auto main = std::ranges::find_if(
      members_, [](const Member& member) { return member.plan->phase == TaskPhase::main; });
  auto outcome = main != members_.end() ? main->last_end : Outcome{};
  // Where the stop was the shepherd's, that puts its own cause in place of this.
  outcome.state = JobState::failed;
  outcome.detail = "its foreman was told to end by SIGTERM";
  return outcome;
}

}  // namespace troupe::shepherd
