#include "actors/job/attempt.hpp"

#include <algorithm>

#include "actors/job/briefing.hpp"
#include "actors/job/sequel.hpp"
#include "actors/job/step_record.hpp"
#include "actors/job/step_run.hpp"
#include "actors/job/steps.hpp"
#include "protocol/records/limits.hpp"

namespace troupe::attempt {
namespace {

/// The share whose node runs the program. The others' nodes run only hooks and job steps.
constexpr size_t head = 0;

const Attempt& latest(const Turn& turn) { return turn.job().attempts.back(); }
Stage stage(const Turn& turn) { return latest(turn).stages.back().stage; }
const std::string& node_of(const Turn& turn, size_t share) {
  return latest(turn).shares[share].node;
}

/// Unset for a stale attempt.
std::optional<size_t> live_share(const Turn& turn, const AttemptId& id, const std::string& node) {
  const auto* live = turn.job().live_attempt();
  if (live == nullptr || live->number != id.number) return std::nullopt;
  const auto found = std::ranges::find(live->shares, node, &Share::node);
  if (found == live->shares.end()) return std::nullopt;
  return found - live->shares.begin();
}

std::vector<StepPhase>& phases(Turn& turn) {
  turn.machine.phases.resize(latest(turn).shares.size(), StepPhase::absent);
  return turn.machine.phases;
}

/// The first share that has not come as far as `phase`.
std::optional<size_t> laggard(Turn& turn, StepPhase phase) {
  const auto& known = phases(turn);
  const auto found = std::ranges::find_if(known, [&](StepPhase at) { return at < phase; });
  return found == known.end() ? std::nullopt : std::optional<size_t>{found - known.begin()};
}

void send_to(Turn& turn, size_t share, order::Any what) {
  turn.effects.emplace_back(
      effect::Send{node_of(turn, share), {{turn.job().id, latest(turn).number}, std::move(what)}});
}

void send_to_all(Turn& turn, const order::Any& what) {
  for (size_t share = 0; share < latest(turn).shares.size(); ++share) send_to(turn, share, what);
}

void expect_progress(Turn& turn) {
  if (const auto delay = allowance(turn.job(), turn.config->timeouts)) {
    turn.effects.emplace_back(effect::Arm{JobDeadline::progress, *delay});
  }
}

void enter_once(Turn& turn, Stage next, Instant at) {
  if (stage(turn) >= next) return;
  turn.record(event::StageEntered{next}, at);
  expect_progress(turn);
}

/// A time from a node's clock, which may be skewed, fitted into the attempt's own history.
Instant plausible(const Turn& turn, std::optional<Instant> reported) {
  return std::max(std::min(reported.value_or(turn.now), turn.now), latest(turn).stages.back().at);
}

void conclude(Turn& turn, const Outcome& outcome, const Usage& usage, Instant at,
              std::optional<Instant> fenced_at = {}) {
  end(turn, outcome, usage, at);
  turn.record(sequel(turn.job(), turn.now, fenced_at), at);
}

/// When a program that its node may still be running will have been stopped by its lease.
std::optional<Instant> end_of_lease(const Turn& turn) {
  const auto lease = turn.job().spec.policies.stop_after_disconnect;
  return lease ? std::optional{turn.now + *lease + latest(turn).kill_timeout} : std::nullopt;
}

/// The same for job steps, if one has been given up.
std::optional<Instant> end_of_steps_lease(const Turn& turn) {
  const bool is_any_lost = std::ranges::any_of(latest(turn).job_steps, [](const JobStep& step) {
    return step.outcome && step.outcome->state == JobState::lost;
  });
  return is_any_lost ? end_of_lease(turn) : std::nullopt;
}

/// The head repeats its outcome when asked, and that ends the attempt.
void on_share_finished(Turn& turn, size_t share) {
  phases(turn)[share] = StepPhase::ended;
  if (!laggard(turn, StepPhase::ended)) send(turn, order::Inquire{});
}

/// A node no longer holds its part of the attempt.
void on_share_gone(Turn& turn, size_t share, const std::string& detail) {
  Outcome outcome{.detail = detail, .node_at_fault = true, .blamed_node = node_of(turn, share)};
  if (!turn.machine.go_possible) {
    outcome.state = JobState::launch_failed;
    return conclude(turn, outcome, {}, turn.now);
  }
  if (share == head) return conclude(turn, outcome, {}, turn.now, end_of_lease(turn));
  steps::on_node_gone(turn, node_of(turn, share), detail);
  on_share_finished(turn, share);
  if (!turn.job().stop && stage(turn) != Stage::epilog) stop(turn, {JobState::lost, detail});
}

/// Until every node has accepted the attempt, the deadline for that holds; then the prolog's.
void on_preparing(Turn& turn) {
  if (laggard(turn, StepPhase::prolog)) return;
  if (laggard(turn, StepPhase::ready)) return enter_once(turn, Stage::prolog, turn.now);
  if (stage(turn) < Stage::launch) {
    // On disk before the go, so that a job which restarts in its prolog knows that none was sent.
    const event::StageEntered launch{Stage::launch};
    stage(turn) == Stage::prolog ? turn.record(launch) : turn.note(launch);
  }
  turn.machine.go_possible = true;
  send(turn, order::Go{});
  expect_progress(turn);
}

void on_head_ended(Turn& turn, const StepReport& report) {
  auto at = plausible(turn, report.ended_at);
  auto outcome = *report.outcome;
  if (outcome.node_at_fault) outcome.blamed_node = node_of(turn, head);
  phases(turn)[head] = StepPhase::ended;
  // In this stage its steps are stopped, and the last of them to end has the head asked again.
  if (!unfinished_steps(latest(turn)).empty()) return enter_once(turn, Stage::epilog, at);
  for (const auto& step : latest(turn).job_steps) at = std::max(at, *step.ended_at);
  const bool is_cut_short = turn.job().stop && !latest(turn).began(Stage::killing);
  if (!report.process || turn.config->hooks.epilog.empty() || is_cut_short ||
      !laggard(turn, StepPhase::ended)) {
    return conclude(turn, outcome, report.usage, phases(turn).size() > 1 ? turn.now : at,
                    end_of_steps_lease(turn));
  }
  // No other job gets a node before the epilog has run there.
  enter_once(turn, Stage::epilog, at);
  for (size_t share = 1; share < phases(turn).size(); ++share) {
    if (phases(turn)[share] != StepPhase::ended) send_to(turn, share, order::Finish{outcome});
  }
}

void record_tasks(Turn& turn, const StepReport& report) {
  for (const auto& task : report.tasks) {
    const auto& known = latest(turn).tasks;
    const auto before = std::ranges::find(known, task.name, &TaskReport::name);
    if (before != known.end() && before->serial >= task.serial) continue;
    turn.record(event::TaskChanged{task});
  }
}

void on_head_report(Turn& turn, const StepReport& report) {
  const auto& job = turn.job();
  if (report.process && latest(turn).steps.empty()) {
    turn.record(event::Started{*report.process}, plausible(turn, report.started_at));
    if (turn.machine.limit_may_differ && report.phase < StepPhase::epilog) {
      send(turn, NewLimit{job.spec.policies.time_limit});
    }
  }
  record_tasks(turn, report);
  if (report.outcome) return on_head_ended(turn, report);
  if (report.phase == StepPhase::epilog) {
    enter_once(turn, Stage::epilog, plausible(turn, report.ended_at));
  } else if (report.stop && !job.stop) {
    turn.record(event::StopRequested{*report.stop});
    expect_progress(turn);
  } else if (job.stop && report.phase != StepPhase::killing) {
    send(turn, *job.stop);
  } else if (report.phase == StepPhase::launching && stage(turn) < Stage::launch) {
    turn.note(event::StageEntered{Stage::launch});
  }
}

/// The node has not started the program, as far as it can remember.
void on_early_report(Turn& turn, size_t share, const NodeReport& from_node) {
  const auto node = "node " + from_node.node;
  if (from_node.incarnation != latest(turn).shares[share].incarnation) {
    on_share_gone(turn, share, node + " was rebooted, or lost its spool");
  } else if (share == head && (!latest(turn).steps.empty() || stage(turn) == Stage::epilog)) {
    // A launch that has failed is not in the spool, so a restart during its epilog forgets it.
    on_share_gone(turn, share, node + " has no trace of it any more");
  } else if (turn.job().stop) {
    if (share == head) send(turn, *turn.job().stop);
  } else if (turn.job().state == JobState::starting) {
    phases(turn)[share] = from_node.report.phase;
    from_node.report.phase == StepPhase::absent ? repeat_orders(turn) : on_preparing(turn);
  }
}

}  // namespace

std::optional<Duration> allowance(const Job& job, const Timeouts& timeouts) {
  if (job.live_attempt() == nullptr || job.state == JobState::running) return std::nullopt;
  const auto stage = job.live_attempt()->stages.back().stage;
  if (stage == Stage::prolog || stage == Stage::epilog) return timeouts.hook + timeouts.start;
  if (!job.stop) return timeouts.start;
  return job.stop->grace.value_or(kill_timeout_of(job.spec, timeouts)) + timeouts.start;
}

Duration kill_timeout_of(const JobSpec& spec, const Timeouts& timeouts) {
  // A group's foreman kills each task in its own time, and then needs a moment to report.
  constexpr Duration to_report = std::chrono::seconds{2};
  if (!spec.policies.kill_timeout) return timeouts.kill;
  return std::min(*spec.policies.kill_timeout, std::max(timeouts.kill, limits::own_kill_timeout)) +
         to_report;
}

void send(Turn& turn, order::Any what) { send_to(turn, head, std::move(what)); }

void on_offer(Turn& turn, const Offer& offer) {
  turn.record(event::Placed{turn.cluster, offer.placements.front().shares,
                            kill_timeout_of(turn.job().spec, turn.config->timeouts)});
  turn.machine.go_possible = turn.machine.limit_may_differ = false;
  resume(turn);
}

void resume(Turn& turn) {
  if (turn.job().attempts.empty()) return;
  if (turn.job().live_attempt() == nullptr) {
    return send_to_all(turn, order::Forget{latest(turn).outcome});
  }
  repeat_orders(turn);
  expect_progress(turn);
}

void repeat_orders(Turn& turn) {
  const auto& job = turn.job();
  if (job.live_attempt() == nullptr) return;
  if (job.state == JobState::starting) return void(turn.effects.emplace_back(effect::Prepare{}));
  send_to_all(turn, brief_of(job));
  job.stop ? send(turn, *job.stop) : send(turn, NewLimit{job.spec.policies.time_limit});
  send_to_all(turn, order::Inquire{});
  steps::repeat_orders(turn);
}

void on_report(Turn& turn, const NodeReport& from_node) {
  const auto& [node, incarnation, report] = from_node;
  const auto share = live_share(turn, report.step.attempt, node);
  if (!share) {
    const auto& attempts = turn.job().attempts;
    const auto stale = std::ranges::find(attempts, report.step.attempt.number, &Attempt::number);
    const order::Forget forget{stale == attempts.end() ? std::nullopt : stale->outcome};
    return void(turn.effects.emplace_back(effect::Send{node, {report.step.attempt, forget}}));
  }
  if (report.step.number != 0) {
    return step_run::on_report(turn, from_node, latest(turn).shares[*share]);
  }
  if (report.phase <= StepPhase::ready) return on_early_report(turn, *share, from_node);
  // Its executor may have restarted, and then waits to be told whose epilog it owes.
  if (report.phase == StepPhase::epilog) send_to(turn, *share, brief_of(turn.job()));
  if (*share == head) return on_head_report(turn, report);
  if (!report.outcome) return;
  report.outcome->node_at_fault ? on_share_gone(turn, *share, report.outcome->detail)
                                : on_share_finished(turn, *share);
}

void on_node_lost(Turn& turn, const NodeLost& lost) {
  const auto share = live_share(turn, lost.attempt, lost.node);
  if (!share) return;
  if (!lost.is_reachable || !turn.machine.go_possible)
    return on_share_gone(turn, *share, lost.detail);
  if (!turn.job().stop && stage(turn) != Stage::epilog) stop(turn, {JobState::lost, lost.detail});
}

void on_preempt(Turn& turn, const Preempt& order) {
  const auto& job = turn.job();
  const auto* live = job.live_attempt();
  if (live == nullptr || live->number != order.attempt || job.state == JobState::stopping) return;
  auto request = order.request;
  request.then_requeue =
      !turn.machine.go_possible || (request.then_requeue && job.spec.policies.requeue);
  stop(turn, request);
}

void on_overdue(Turn& turn) {
  const auto allowed = allowance(turn.job(), turn.config->timeouts);
  if (!allowed) return;
  if (turn.machine.go_possible) {
    // The outcome is known, and is not held up any longer for other nodes' epilogs.
    if (phases(turn)[head] == StepPhase::ended && unfinished_steps(latest(turn)).empty()) {
      std::ranges::fill(phases(turn), StepPhase::ended);
    }
    return resume(turn);
  }
  const bool is_accepted = stage(turn) == Stage::prolog;
  const auto share =
      laggard(turn, is_accepted ? StepPhase::ready : StepPhase::prolog).value_or(head);
  on_share_gone(turn, share,
                "node " + node_of(turn, share) +
                    (is_accepted ? " did not end its prolog" : " did not accept it") + " within " +
                    to_text(*allowed));
}

void stop(Turn& turn, const StopRequest& request) {
  turn.record(event::StopRequested{request});
  if (!turn.machine.go_possible) {
    return conclude(turn, {.state = request.state, .detail = request.detail}, {}, turn.now);
  }
  send(turn, request);
  expect_progress(turn);
}

void end(Turn& turn, const Outcome& outcome, const Usage& usage, Instant at) {
  steps::abandon(turn, outcome.detail);
  auto total = usage;
  total += latest(turn).usage;
  turn.record(event::AttemptEnded{outcome, total}, at);
  turn.machine.phases = std::vector<StepPhase>{};
  send_to_all(turn, order::Forget{outcome});
  turn.effects.emplace_back(effect::AnnounceEnd{});
}

}  // namespace troupe::attempt
