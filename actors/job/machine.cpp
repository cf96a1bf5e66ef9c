#include "actors/job/machine.hpp"

#include <utility>

#include "actors/job/apply.hpp"
#include "actors/job/array.hpp"
#include "actors/job/attempt.hpp"
#include "actors/job/commands.hpp"
#include "actors/job/dependencies.hpp"
#include "actors/job/steps.hpp"

namespace troupe {
namespace {

/// A begin time is on the wall clock, which may step, so it is looked at again this often.
constexpr Duration clock_check = std::chrono::minutes{1};

void on_recover(Turn& turn, const input::Recover& recover) {
  const auto* live = turn.job().live_attempt();
  const bool is_in_prolog = live != nullptr && live->stages.back().stage == Stage::prolog;
  turn.machine.go_possible = !recover.newborn && !is_in_prolog;
  turn.machine.limit_may_differ = !recover.newborn;
  turn.machine.needs_census = turn.job().array.has_value();
  attempt::resume(turn);
}

void on_condemn(Turn& turn, const input::Condemn& condemn) {
  if (turn.job().outcome) return;
  const Outcome outcome{.state = JobState::lost,
                        .detail = "its actor kept failing, last with: " + condemn.cause};
  if (turn.job().live_attempt() != nullptr) attempt::end(turn, outcome, {}, turn.now);
  if (turn.job().array) array::withdraw(turn, turn.job().array->unstarted, outcome.detail);
  turn.record(event::Ended{outcome});
}

void on_news(Turn& turn, const input::News& news) {
  for (const auto& item : news.items) {
    if (item.ref.id == turn.job().id && item.ref.index) array::on_element_news(turn, item);
  }
  dependencies::on_news(turn, news.items);
}

void watch_the_clock(Turn& turn) {
  if (turn.job().outcome) return;
  if (turn.job().not_before && turn.job().not_before <= turn.now)
    turn.record(event::BeginReached{});
  auto next = turn.job().not_before;
  for (const auto& term : turn.machine.terms) {
    if (term.not_before) next = std::min(*term.not_before, next.value_or(Instant::max()));
  }
  if (!next) return;
  turn.effects.emplace_back(
      effect::Arm{JobDeadline::begin, std::min(*next - turn.now, clock_check)});
}

}  // namespace

void Turn::record(event::Any what, Instant at) {
  must_save = true;
  apply(machine.unsaved.emplace_back(JobEvent{.job = job().id, .at = at, .what = std::move(what)}),
        machine.job);
}

void Turn::note(event::Any what) {
  const bool had_to = must_save;
  record(std::move(what));
  must_save = had_to;
}

void Turn::refuse(RefusalKind kind, const std::string& problem) {
  answer = Refusal{kind, "job " + to_text(job().ref()) + ' ' + problem};
}

Change Turn::take_change() {
  ++machine.job.version;
  Change change;
  change.jobs.push_back({machine.job, std::exchange(machine.unsaved, {})});
  change.jobs.insert(change.jobs.end(), newborn.begin(), newborn.end());
  return change;
}

void handle(Turn& turn, const input::Any& input) {
  const bool is_array = turn.job().spec.array.has_value();
  std::visit(Overloaded{
                 [&](const input::Submit&) { turn.record(event::Submitted{}); },
                 [&](const input::Recover& recover) { on_recover(turn, recover); },
                 [&](const input::Condemn& condemn) { on_condemn(turn, condemn); },
                 [&](const input::Command& command) {
                   is_array ? array::on_command(turn, command) : on_command(turn, command);
                 },
                 [&](const Offer& offer) {
                   if (offer.ticket != turn.job().ticket) return;
                   is_array ? array::on_offer(turn, offer) : attempt::on_offer(turn, offer);
                 },
                 [&](const Preempt& order) { attempt::on_preempt(turn, order); },
                 [&](const NodeReport& report) { attempt::on_report(turn, report); },
                 [&](const NodeLost& lost) { attempt::on_node_lost(turn, lost); },
                 [&](const Resync&) { attempt::repeat_orders(turn); },
                 [&](JobDeadline deadline) {
                   if (deadline == JobDeadline::progress) attempt::on_overdue(turn);
                   if (deadline == JobDeadline::steps) steps::on_tick(turn);
                 },
                 [&](const input::News& news) { on_news(turn, news); },
                 [&](const input::Facts& facts) { dependencies::on_facts(turn, facts.facts); },
                 [&](const ElementCensus& census) { array::on_census(turn, census); },
             },
             input);
  dependencies::settle(turn);
  steps::settle(turn);
  watch_the_clock(turn);
}

}  // namespace troupe
