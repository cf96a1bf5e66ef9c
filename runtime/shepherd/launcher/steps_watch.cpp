// How the launcher follows the keepers of its steps, from adoption or birth to their end.

#include <sys/wait.h>

#include <algorithm>
#include <stdexcept>

#include "runtime/shepherd/launcher/steps.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::chrono::seconds check_interval{1};
constexpr std::chrono::seconds waking_interval{5};
/// Well within the usual limit on descriptors. Further keepers are checked at intervals.
constexpr size_t max_pidfds = 512;

constexpr const char* vanished = "its shepherd vanished";

}  // namespace

void Steps::adopt(const StepId& step) {
  const auto file = file_of(step);
  if (!file.has_known_format()) {
    throw std::runtime_error{site_.spool.step_file(step) +
                             " was written by a newer version of Troupe; run that version"};
  }
  auto& entry = entries_[step];
  entry.keeper = Keeper::adopted;
  entry.forgotten = file.orders().forget;
  const auto claim = file.claim();
  if (claim) entry.runner_uid = claim->runner_uid;
  if (claim && claim->session && !entry.forgotten) site_.cpus.hold(step, claim->cpus);
  if (file.has_keeper()) {
    auto keeper = file.keeper();
    // The last launcher may have died between writing orders and saying so.
    send_signal(keeper, orders_signal);
    next_waking_ = Clock::now();
    if (keeper && adopted_pidfds_.size() < max_pidfds) {
      adopted_pidfds_.emplace(step, std::move(keeper));
    } else {
      check_again_soon();
    }
    return refresh(step);
  }
  if (claim && claim->boot_id != site_.spool.boot_id()) {
    entry.death = Death{"its node was rebooted"};
    settle(step);
  } else if (claim && !claim->session) {
    drop(step);  // No shepherd signed it, so nothing has run.
  } else {
    on_keeper_gone(step, {claim ? vanished : "its file in the spool is damaged"});
  }
}

void Steps::answer_doorbell() {
  auto rung = site_.doorbell.answer();
  if (!rung) {
    rung.emplace();
    for (const auto& [step, entry] : entries_) rung->push_back(step);
  }
  for (const auto& step : *rung) on_ring(step);
}

void Steps::on_ring(const StepId& step) {
  const auto found = entries_.find(step);
  if (found == entries_.end() || found->second.keeper == Keeper::none) return;
  refresh(step);
  const auto& entry = found->second;
  const bool is_over = entry.reported == StepPhase::ended && !stuck_.contains(step);
  if (!is_over || entry.keeper != Keeper::shepherd) return;
  children_.erase(entry.shepherd);
  shepherds_.release(entry.shepherd);
  settle(step);
}

void Steps::refresh(const StepId& step) {
  auto& entry = entries_.at(step);
  auto status = status_of(step, entry);
  entry.cgroup_is_reusable = status.cgroup_is_reusable;
  // Before the report, so that the node is not given new work in between.
  if (entry.keeper != Keeper::none && status.has_ended()) set_stuck(step, status.stuck);
  uint64_t task_changes = 0;
  for (const auto& task : status.report.tasks) task_changes += task.serial;
  if (status.report.phase <= entry.reported && task_changes <= entry.task_changes) {
    // A program can turn out to have started after its stop was reported.
    if (status.report.phase != StepPhase::killing || entry.reported != StepPhase::killing) return;
  }
  entry.reported = status.report.phase;
  entry.task_changes = task_changes;
  if (status.has_ended()) site_.cpus.release(step);
  if (!entry.forgotten) notify_(std::move(status.report));
}

void Steps::reap_children() {
  for (;;) {
    const auto before_reaping = ticks_now();
    int wait_status = 0;
    const pid_t pid = ::waitpid(-1, &wait_status, WNOHANG | WUNTRACED);
    if (pid <= 0) return;
    if (WIFSTOPPED(wait_status)) {
      // A job can stop its shepherd, which would then enforce nothing.
      ::kill(pid, SIGCONT);
      continue;
    }
    shepherds_.on_reaped(pid);
    const auto child = children_.extract(pid);
    if (!child) continue;
    on_keeper_gone(child.mapped(),
                   {"its shepherd " + ending_predicate(wait_status), before_reaping});
  }
}

void Steps::add_watches(std::vector<pollfd>& watched) const {
  for (const auto& [step, pidfd] : adopted_pidfds_) watched.push_back({pidfd.get(), POLLIN});
}

void Steps::check_keepers(std::span<const pollfd> watched) {
  shepherds_.dismiss_overdue();
  std::vector<StepId> gone;
  auto event = watched.begin();
  for (const auto& [step, pidfd] : adopted_pidfds_) {
    if (event++->revents != 0) gone.push_back(step);
  }
  if (next_check_ != never && Clock::now() >= next_check_) {
    next_check_ = never;
    for (const auto& [step, entry] : entries_) {
      if (entry.keeper == Keeper::wanted) start_undertaker(step);
      if (entry.keeper != Keeper::adopted || adopted_pidfds_.contains(step)) continue;
      file_of(step).has_keeper() ? check_again_soon() : gone.push_back(step);
    }
  }
  for (const auto& step : gone) {
    adopted_pidfds_.erase(step);
    on_keeper_gone(step, {vanished});
  }
  if (next_waking_ != never && Clock::now() >= next_waking_) wake_adopted();
}

/// Only its parent hears that a process has stopped. CONT does not disturb one that has not.
void Steps::wake_adopted() {
  next_waking_ = never;
  for (const auto& [step, entry] : entries_) {
    if (entry.keeper != Keeper::adopted) continue;
    send_signal(file_of(step).keeper(), SIGCONT);
    next_waking_ = Clock::now() + waking_interval;
  }
}

void Steps::on_keeper_gone(const StepId& step, Death death) {
  auto& entry = entries_.at(step);
  if (entry.reported != StepPhase::ended) refresh(step);
  if (entry.reported == StepPhase::ended || entry.keeper == Keeper::undertaker) return settle(step);
  entry.death = std::move(death);
  start_undertaker(step);
}

void Steps::start_undertaker(const StepId& step) {
  auto& entry = entries_.at(step);
  try {
    const auto body = [&] { run_undertaker(site_, step, entry.death.value_or(Death{vanished})); };
    children_.emplace(fork_to("an undertaker", body), step);
    entry.keeper = Keeper::undertaker;
  } catch (const std::runtime_error&) {
    entry.keeper = Keeper::wanted;
    check_again_soon();
  }
}

void Steps::settle(const StepId& step) {
  auto& entry = entries_.at(step);
  entry.keeper = Keeper::none;
  if (entry.reported != StepPhase::ended) refresh(step);
  set_stuck(step, {});
  if (auto lease = std::exchange(entry.lease, std::nullopt)) {
    site_.cgroups.take_back(std::move(*lease), entry.cgroup_is_reusable);
  }
  if (entry.death) ::unlink(site_.spool.script_file(step).c_str());
  if (!entry.forgotten) return;
  auto successor = std::move(entry.successor);
  drop(step);
  if (successor) launch(std::move(successor));
}

void Steps::set_stuck(const StepId& step, const std::vector<std::string>& descriptions) {
  if (descriptions.empty()) {
    if (stuck_.erase(step) == 0) return;
  } else if (std::exchange(stuck_[step], descriptions) == descriptions) {
    return;
  }
  notify_(stuck());
  if (!descriptions.empty()) give_up_waiting_for(step);
}

void Steps::check_again_soon() {
  next_check_ = std::min(next_check_, Clock::now() + check_interval);
}

}  // namespace troupe::shepherd
