#include "actors/job/array.hpp"

#include "actors/job/apply.hpp"
#include "actors/job/attempt.hpp"
#include "actors/job/commands.hpp"
#include "protocol/records/text.hpp"

namespace troupe::array {
namespace {

const ArrayProgress& progress(const Turn& turn) { return turn.job().array.value(); }

void give_record(Turn& turn, JobId id, const event::Any& first_event) {
  JobWrite write{element_of(turn.job(), id), {{.job = id, .at = turn.now, .what = first_event}}};
  apply(write.events.front(), write.job);
  write.job.version = 1;
  turn.machine.unfinished_elements.add(id);
  turn.newborn.push_back(std::move(write));
}

void check_for_end(Turn& turn) {
  if (progress(turn).unstarted.empty() && turn.machine.unfinished_elements.empty()) {
    turn.machine.needs_census = !turn.job().outcome;
  }
}

/// The array's cancellation is recorded, and is repeated to elements until they have ended.
void pass_on_stop(Turn& turn, const RangeSet& elements) {
  if (!turn.job().stop || elements.empty()) return;
  turn.effects.emplace_back(
      effect::Forward{elements, "its array", command::Cancel{turn.job().stop->by_uid}});
}

Outcome outcome_of(const Job& array, const ElementCensus& census) {
  const auto total = array.spec.array->size();
  const auto failures = total - census.succeeded.size();
  if (array.stop)
    return {.state = array.stop->state,
            .detail = array.stop->detail,
            .cancelled_by = array.stop->by_uid};
  if (failures == 0) {
    return {.state = JobState::succeeded, .detail = counted(total, "element") + " succeeded"};
  }
  const auto summary =
      std::to_string(failures) + " of " + counted(total, "element") + " did not succeed";
  if (!census.first_unsuccessful) {
    return {.state = JobState::cancelled,
            .detail = summary + ": " + array.array->withdrawal_detail,
            .cancelled_by = array.array->withdrawn_by};
  }
  auto outcome = census.first_unsuccessful->outcome.value();
  outcome.detail = summary + "; the first was " + to_text(census.first_unsuccessful->ref()) + ": " +
                   outcome.detail;
  return outcome;
}

void on_element_command(Turn& turn, JobId id, const input::Command& command) {
  const auto* cancel = std::get_if<command::Cancel>(&command.what);
  const bool is_requeue = std::holds_alternative<command::Requeue>(command.what);
  const bool is_unstarted = progress(turn).unstarted.contains(id);
  const bool is_withdrawn = progress(turn).withdrawn.contains(id);
  if (is_unstarted && cancel != nullptr) {
    return withdraw(turn, RangeSet::of(id), "cancelled by " + command.by, cancel->by_uid);
  }
  if (is_requeue && turn.job().stop) {
    return turn.refuse(RefusalKind::wrong_state, "is being cancelled; wait until it has ended");
  }
  if (is_unstarted || is_withdrawn) {
    give_record(turn, id, event::SingledOut{});
    turn.record(event::ElementsDetached{RangeSet::of(id), false});
  }
  if (is_requeue) {
    turn.machine.unfinished_elements.add(id);
    if (turn.job().outcome) turn.record(event::Reopened{});
  }
  turn.effects.emplace_back(
      effect::Forward{RangeSet::of(id), command.by, command.what, true, true});
}

struct Obey {
  Turn& turn;
  const std::string& by;
  const Job& job = turn.job();

  void forward(command::Any command) const {
    turn.effects.emplace_back(
        effect::Forward{turn.machine.unfinished_elements, by, std::move(command), true});
  }

  void operator()(const command::Cancel& cancel) const {
    if (job.stop) return;
    const auto detail = "cancelled by " + by;
    turn.record(event::StopRequested{{.detail = detail, .by_uid = cancel.by_uid}});
    withdraw(turn, progress(turn).unstarted, detail, cancel.by_uid);
    pass_on_stop(turn, turn.machine.unfinished_elements);
  }

  void operator()(const command::Hold& hold) const {
    if (!job.held || (hold.binds_owner && !job.hold_binds_owner))
      turn.record(event::Held{by, hold.binds_owner});
    forward(hold);
  }

  void operator()(const command::Release& release) const {
    if (refuse_if_bound(turn, release)) return;
    if (job.held) turn.record(event::Released{by});
    forward(release);
  }

  void refuse_steps() const {
    turn.refuse(RefusalKind::invalid, "is an array, and only its elements have steps");
  }
  void operator()(const command::StartStep&) const { refuse_steps(); }
  void operator()(const command::CancelStep&) const { refuse_steps(); }

  void operator()(const command::Requeue& requeue) const {
    if (job.stop) {
      return turn.refuse(RefusalKind::wrong_state, "is being cancelled; wait until it has ended");
    }
    turn.record(event::Requeued{event::RequeueCause::user});
    if (requeue.hold && !job.held) turn.record(event::Held{by});
    turn.machine.terms.clear();
    turn.machine.unfinished_elements =
        difference({{{job.id + 1, job.id + 1 + job.spec.array->size()}}}, progress(turn).unstarted);
    forward(requeue);
  }

  void operator()(command::Update changes) const {
    turn.record(event::Updated{by, changes});
    if (changes.dependencies) turn.machine.terms.clear();
    changes.max_running.reset();
    if (!changes.is_empty()) forward(changes);
  }

  void operator()(const command::Signal& signal) const {
    if (signal.step) return refuse_steps();
    if (turn.machine.unfinished_elements.empty()) {
      return turn.refuse(RefusalKind::wrong_state, "has no running element to signal");
    }
    forward(signal);
  }
};

}  // namespace

void on_offer(Turn& turn, const Offer& offer) {
  RangeSet started;
  for (const auto& placement : offer.placements) {
    // An offer may be a repeat.
    if (!progress(turn).unstarted.contains(placement.job) || started.contains(placement.job))
      continue;
    give_record(turn, placement.job,
                event::Placed{turn.cluster, placement.shares,
                              attempt::kill_timeout_of(turn.job().spec, turn.config->timeouts)});
    started.add(placement.job);
  }
  if (!started.empty()) turn.record(event::ElementsDetached{started});
}

void on_command(Turn& turn, const input::Command& command) {
  if (command.element) return on_element_command(turn, *command.element, command);
  if (!answer_if_ended(turn, command.what)) std::visit(Obey{turn, command.by}, command.what);
}

void on_element_news(Turn& turn, const JobNews& news) {
  if (news.ended) {
    turn.machine.unfinished_elements.remove(news.job);
    return check_for_end(turn);
  }
  turn.machine.unfinished_elements.add(news.job);
  // The news may be older than the array's end; only the store can tell.
  if (turn.job().outcome) turn.machine.needs_census = true;
  pass_on_stop(turn, RangeSet::of(news.job));
}

void on_census(Turn& turn, const ElementCensus& census) {
  turn.machine.needs_census = false;
  turn.machine.unfinished_elements = census.unfinished;
  if (!census.unfinished.empty()) {
    if (turn.job().outcome) turn.record(event::Reopened{});
    turn.effects.emplace_back(effect::StartElements{census.unfinished});
    pass_on_stop(turn, census.unfinished);
  } else if (progress(turn).unstarted.empty() && !turn.job().outcome) {
    turn.record(event::Ended{outcome_of(turn.job(), census)});
  }
}

void withdraw(Turn& turn, RangeSet elements, const std::string& detail,
              std::optional<uint32_t> by_uid) {
  if (!elements.empty()) turn.record(event::ElementsWithdrawn{std::move(elements), detail, by_uid});
  check_for_end(turn);
}

}  // namespace troupe::array
