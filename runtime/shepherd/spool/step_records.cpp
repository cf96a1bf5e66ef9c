#include "runtime/shepherd/spool/step_records.hpp"

#include <algorithm>

#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

void note_later_stop(Orders& orders, const StopRequest& request) {
  auto& least = orders.least_later_grace;
  if (request.grace && (!least || request.grace < least)) least = request.grace;
  if (!request.grace) orders.later_stop_has_no_grace = true;
}

}  // namespace

void Orders::add(const Control& control) {
  std::visit(Overloaded{[&](const StopRequest& request) {
                          if (stop) return note_later_stop(*this, request);
                          stop = request;
                          stop->detail = abridged(request.detail, max_detail_bytes);
                        },
                        [&](const command::Signal& signal) {
                          if (signals.size() >= max_signals_kept) signals.erase(signals.begin());
                          signals.push_back(signal);
                          ++signal_count;
                        },
                        [&](const NewLimit& new_limit) { limit = new_limit; }},
             control);
}

Duration Orders::grace(Duration kill_timeout) const {
  auto least = stop && stop->grace ? *stop->grace : kill_timeout;
  if (least_later_grace) least = std::min(least, *least_later_grace);
  if (later_stop_has_no_grace) least = std::min(least, kill_timeout);
  return std::clamp(least, Duration::zero(), limits::longest_duration);
}

void Status::end(Outcome outcome) {
  outcome.detail = abridged(outcome.detail, max_detail_bytes);
  report.phase = StepPhase::ended;
  report.ended_at = wall_clock();
  report.outcome = std::move(outcome);
  held_outcome.reset();
  for (auto& task : report.tasks) {
    if (task.state == TaskState::dead) continue;
    task.state = TaskState::dead;
    task.ended_at = report.ended_at;
    add_event(
        task,
        {.kind = TaskEventKind::killed, .at = *report.ended_at, .detail = report.outcome->detail});
  }
}

void Status::end_abandoned(const std::string& cause) {
  if (is_in_task_prolog) {
    return end(node_fault(JobState::launch_failed, "during the task prolog, " + cause));
  }
  if (!held_outcome) return end(node_fault(JobState::lost, cause));
  held_outcome->detail += "; during the task epilog, " + cause;
  end(std::move(*held_outcome));
}

void add_event(TaskReport& report, TaskEvent event) {
  event.detail = abridged(printable(event.detail), limits::task_detail_bytes);
  if (report.events.size() >= limits::task_events) report.events.erase(report.events.begin());
  report.events.push_back(std::move(event));
  ++report.serial;
}

Outcome node_fault(JobState state, std::string detail) {
  return {.state = state, .detail = std::move(detail), .node_at_fault = true};
}

}  // namespace troupe::shepherd
