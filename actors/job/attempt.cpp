#include "actors/job/attempt.hpp"

#include <algorithm>

#include "actors/job/sequel.hpp"

namespace troupe::attempt {
namespace {

const Attempt& latest(const Turn& turn) { return turn.job().attempts.back(); }
const std::string& head_node(const Turn& turn) { return latest(turn).shares.front().node; }

/// Null for a stale attempt.
const Share* live_share(const Turn& turn, const AttemptId& id, const std::string& node) {
  const auto* live = turn.job().live_attempt();
  if (live == nullptr || live->number != id.number) return nullptr;
  const auto found = std::ranges::find(live->shares, node, &Share::node);
  return found == live->shares.end() ? nullptr : &*found;
}

void forget(Turn& turn) {
  for (const auto& share : latest(turn).shares) {
    turn.effects.emplace_back(
        effect::Send{share.node, {{turn.job().id, latest(turn).number}, order::Forget{}}});
  }
}

void expect_progress(Turn& turn) {
  if (const auto delay = allowance(turn.job(), turn.timeouts)) {
    turn.effects.emplace_back(effect::Arm{JobDeadline::progress, *delay});
  }
}

/// A time from a node's clock, which may be skewed, fitted into the attempt's own history.
Instant plausible(const Turn& turn, std::optional<Instant> reported) {
  return std::max(std::min(reported.value_or(turn.now), turn.now), latest(turn).stages.back().at);
}

void conclude(Turn& turn, const Outcome& outcome, const Usage& usage, Instant at) {
  end(turn, outcome, usage, at);
  turn.record(sequel(turn.job(), turn.now), at);
}

/// A node no longer holds its part of the attempt.
void on_share_gone(Turn& turn, const std::string& node, const std::string& detail) {
  if (!turn.machine.go_possible) {
    conclude(turn, {.state = JobState::launch_failed, .detail = detail, .node_at_fault = true}, {},
             turn.now);
  } else if (node == head_node(turn)) {
    conclude(turn, {.state = JobState::lost, .detail = detail, .node_at_fault = true}, {},
             turn.now);
  } else if (!turn.job().stop) {
    stop(turn, {JobState::lost, detail});
  }
}

void on_ready(Turn& turn, const std::string& node) {
  auto& ready = turn.machine.ready_nodes;
  if (std::ranges::find(ready, node) == ready.end()) ready.push_back(node);
  if (ready.size() < latest(turn).shares.size()) return;
  if (!latest(turn).began(Stage::launch)) turn.note(event::StageEntered{Stage::launch});
  turn.machine.go_possible = true;
  send(turn, order::Go{});
  expect_progress(turn);
}

void on_head_report(Turn& turn, const StepReport& report) {
  const auto& job = turn.job();
  if (report.process && latest(turn).steps.empty()) {
    turn.record(event::Started{*report.process}, plausible(turn, report.started_at));
    // The limit may have been changed since the node was given it.
    if (!report.outcome) send(turn, NewLimit{job.spec.policies.time_limit});
  }
  if (report.outcome) {
    return conclude(turn, *report.outcome, report.usage, plausible(turn, report.ended_at));
  }
  if (report.stop && !job.stop) {
    turn.record(event::StopRequested{*report.stop});
    expect_progress(turn);
  } else if (job.stop && report.phase != StepPhase::killing) {
    send(turn, *job.stop);
  } else if (report.phase == StepPhase::launching && !latest(turn).began(Stage::launch)) {
    turn.note(event::StageEntered{Stage::launch});
  }
}

}  // namespace

std::optional<Duration> allowance(const Job& job, const Timeouts& timeouts) {
  if (job.live_attempt() == nullptr || job.state == JobState::running) return std::nullopt;
  return job.stop ? timeouts.kill + timeouts.start : timeouts.start;
}

void send(Turn& turn, order::Any what) {
  turn.effects.emplace_back(
      effect::Send{head_node(turn), {{turn.job().id, latest(turn).number}, std::move(what)}});
}

void on_offer(Turn& turn, const Offer& offer) {
  turn.record(event::Placed{turn.cluster, offer.placements.front().shares});
  turn.machine.go_possible = false;
  turn.machine.ready_nodes.clear();
  resume(turn);
}

void resume(Turn& turn) {
  if (turn.job().attempts.empty()) return;
  if (turn.job().live_attempt() == nullptr) return forget(turn);
  repeat_orders(turn);
  expect_progress(turn);
}

void repeat_orders(Turn& turn) {
  const auto& job = turn.job();
  if (job.live_attempt() == nullptr) return;
  if (job.state == JobState::starting) return void(turn.effects.emplace_back(effect::Prepare{}));
  job.stop ? send(turn, *job.stop) : send(turn, NewLimit{job.spec.policies.time_limit});
  for (const auto& share : latest(turn).shares) {
    turn.effects.emplace_back(
        effect::Send{share.node, {{job.id, latest(turn).number}, order::Inquire{}}});
  }
}

void on_report(Turn& turn, const NodeReport& from_node) {
  const auto& [node, incarnation, report] = from_node;
  const auto* share = live_share(turn, report.step.attempt, node);
  if (share == nullptr) {
    turn.effects.emplace_back(effect::Send{node, {report.step.attempt, order::Forget{}}});
    return;
  }
  const bool is_head = node == head_node(turn);
  if (report.phase > StepPhase::ready) {
    if (is_head) return on_head_report(turn, report);
    if (report.outcome) on_share_gone(turn, node, report.outcome->detail);
    return;
  }
  // The node has not started the program, as far as it can remember.
  if (incarnation != share->incarnation) {
    on_share_gone(turn, node, "node " + node + " was rebooted, or lost its spool");
  } else if (is_head && !latest(turn).steps.empty()) {
    on_share_gone(turn, node, "node " + node + " has no trace of it any more");
  } else if (turn.job().stop) {
    if (is_head) send(turn, *turn.job().stop);
  } else if (turn.job().state == JobState::starting) {
    report.phase == StepPhase::ready ? on_ready(turn, node) : repeat_orders(turn);
  }
}

void on_node_lost(Turn& turn, const NodeLost& lost) {
  if (live_share(turn, lost.attempt, lost.node) == nullptr) return;
  on_share_gone(turn, lost.node, lost.detail);
}

void on_overdue(Turn& turn) {
  if (!allowance(turn.job(), turn.timeouts)) return;
  if (turn.machine.go_possible) return resume(turn);
  const auto& ready = turn.machine.ready_nodes;
  for (const auto& share : latest(turn).shares) {
    if (std::ranges::find(ready, share.node) != ready.end()) continue;
    const auto node = share.node;
    return on_share_gone(
        turn, node, "node " + node + " did not accept it within " + to_text(turn.timeouts.start));
  }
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
  turn.record(event::AttemptEnded{outcome, usage}, at);
  forget(turn);
}

}  // namespace troupe::attempt
