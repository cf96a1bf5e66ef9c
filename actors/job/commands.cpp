#include "actors/job/commands.hpp"

#include "actors/job/attempt.hpp"
#include "actors/job/step_record.hpp"
#include "actors/job/steps.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

struct Obey {
  Turn& turn;
  const std::string& by;
  const Job& job = turn.job();

  bool is_pending() const { return job.state == JobState::pending; }
  bool is_allocation() const { return job.spec.executor == allocation_executor; }
  bool is_being_cancelled() const {
    return job.stop && job.stop->state == JobState::cancelled && !job.stop->then_requeue &&
           !job.stop->is_preemption;
  }
  void remark(const std::string& fact) const {
    turn.answer = api::Done{"job " + to_text(job.ref()) + ' ' + fact};
  }
  void refuse(const std::string& remedy) const {
    turn.refuse(RefusalKind::wrong_state, "is " + std::string{name_of(job.state)} + "; " + remedy);
  }

  void operator()(const command::Cancel& cancel) const {
    const auto detail = "cancelled by " + by;
    if (is_pending()) {
      turn.record(event::Ended{
          {.state = JobState::cancelled, .detail = detail, .cancelled_by = cancel.by_uid}});
    } else if (!is_being_cancelled()) {
      attempt::stop(turn, {.detail = detail, .by_uid = cancel.by_uid});
    }
  }

  void operator()(const command::Hold& hold) const {
    if (!is_pending()) return refuse("only a pending job can be held (see `requeue --hold`)");
    if (!job.held || (hold.binds_owner && !job.hold_binds_owner))
      turn.record(event::Held{by, hold.binds_owner});
  }

  void operator()(const command::Release& release) const {
    if (refuse_if_bound(turn, release)) return;
    job.held ? turn.record(event::Released{by}) : remark("is not held");
  }

  void operator()(const command::Requeue& requeue) const {
    if (is_allocation()) {
      return turn.refuse(RefusalKind::invalid, "is an allocation, which has nothing to run again");
    }
    if (is_being_cancelled()) return refuse("it can be requeued once it has ended");
    if (job.attempts.size() >= limits::attempts) {
      return turn.refuse(
          RefusalKind::over_limit,
          "has had " + counted(limits::attempts, "attempt") + ", which is the limit");
    }
    if (is_pending()) {
      if (!requeue.hold) remark("is pending already");
    } else if (job.outcome) {
      turn.record(event::Requeued{event::RequeueCause::user});
    } else if (!job.stop || !job.stop->then_requeue || job.stop->is_preemption) {
      attempt::stop(turn, {JobState::cancelled, "requeued by " + by, true});
    }
    if (requeue.hold && !job.held) turn.record(event::Held{by});
  }

  void operator()(const command::Update& changes) const {
    if (changes.max_running) return turn.refuse(RefusalKind::invalid, "is not an array");
    if (!is_pending() &&
        (changes.priority || changes.begin || changes.dependencies || changes.millicpus_per_task ||
         changes.memory_bytes_per_node || changes.partition || changes.account || changes.qos ||
         changes.output || changes.error)) {
      return refuse("only its name, comment, time limit, requeueing and retries can still change");
    }
    turn.record(event::Updated{by, changes});
    if (changes.dependencies) turn.machine.terms.clear();
    if (changes.time_limit) turn.machine.limit_may_differ = true;
    if (changes.time_limit && job.state == JobState::running) {
      attempt::send(turn, NewLimit{job.spec.policies.time_limit});
      steps::pass_on_time_limit(turn);
    }
  }

  void operator()(const command::StartStep& start) const { steps::on_start(turn, start.request); }
  void operator()(const command::CancelStep& cancel) const { steps::on_cancel(turn, cancel, by); }

  void operator()(const command::Signal& signal) const {
    const auto* live = job.live_attempt();
    const bool is_for_steps = signal.step || signal.target == SignalTarget::steps;
    if (live != nullptr && is_for_steps) return steps::on_signal(turn, signal, by);
    if (live == nullptr || live->steps.empty()) return refuse("it has no process to signal");
    turn.record(event::Signalled{by, signal.signal});
    const bool is_for_leader = signal.target == SignalTarget::leader;
    // An allocation's own process only holds it, and a signal for its tasks must not end that.
    if (is_for_leader || !is_allocation()) attempt::send(turn, signal);
    if (!is_for_leader) steps::pass_on_signal(turn, signal);
  }
};

}  // namespace

bool answer_if_ended(Turn& turn, const command::Any& command) {
  const auto& job = turn.job();
  if (!job.outcome || std::holds_alternative<command::Requeue>(command)) return false;
  // The answer to its first try may have been lost.
  const auto* start = std::get_if<command::StartStep>(&command);
  if (start != nullptr && find_step(job, start->request.key)) return true;
  const auto fact = "has already ended (" + std::string{name_of(job.state)} + ')';
  if (std::holds_alternative<command::Cancel>(command) ||
      std::holds_alternative<command::CancelStep>(command)) {
    turn.answer = api::Done{"job " + to_text(job.ref()) + ' ' + fact};
  } else {
    turn.refuse(RefusalKind::wrong_state, fact);
  }
  return true;
}

bool refuse_if_bound(Turn& turn, const command::Release& release) {
  if (!turn.job().hold_binds_owner || release.by_admin) return false;
  turn.refuse(RefusalKind::forbidden, "is held by an administrator, and only one may release it");
  return true;
}

void on_command(Turn& turn, const input::Command& command) {
  if (!answer_if_ended(turn, command.what)) std::visit(Obey{turn, command.by}, command.what);
}

}  // namespace troupe
