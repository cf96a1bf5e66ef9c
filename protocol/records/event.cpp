#include "protocol/records/event.hpp"

#include <algorithm>
#include <cctype>

#include "protocol/records/text.hpp"

namespace troupe {
namespace {

using namespace event;

std::string until(const std::optional<Instant>& not_before) {
  return not_before ? ", not to start before " + to_text(*not_before) : "";
}

std::string elements(const RangeSet& set) { return counted(set.size(), "element"); }

std::string text_of(const Submitted&) { return "submitted"; }
std::string text_of(const Held& held) { return "held by " + held.by; }
std::string text_of(const Released& released) { return "released by " + released.by; }
std::string text_of(const DependenciesMet&) { return "its dependencies are met"; }
std::string text_of(const BeginReached&) { return "its time to begin has come"; }
std::string text_of(const StopRequested& stop) { return "stopping: " + stop.request.detail; }
std::string text_of(const SingledOut&) { return "singled out from its array"; }
std::string text_of(const Reopened&) { return "an element was queued again"; }

std::string text_of(const Updated& updated) {
  const auto& to = updated.changes;
  std::vector<std::string> parts;
  if (to.name) parts.push_back("name " + *to.name);
  if (to.priority) parts.push_back("priority " + std::to_string(*to.priority));
  if (to.time_limit) {
    parts.push_back(to.time_limit->count() == 0 ? "no time limit"
                                                : "time limit " + to_text(*to.time_limit));
  }
  if (to.begin) parts.push_back("begin " + to_text(*to.begin));
  if (to.dependencies) {
    parts.push_back(to.dependencies->terms.empty() ? "no dependency"
                                                   : "dependency " + to_text(*to.dependencies));
  }
  if (to.max_running) {
    parts.push_back(*to.max_running == 0 ? "no throttle"
                                         : "throttle " + std::to_string(*to.max_running));
  }
  if (to.retries) parts.push_back("retries " + std::to_string(*to.retries));
  if (to.millicpus_per_task) parts.push_back(cpus_text(*to.millicpus_per_task) + " a task");
  if (to.memory_bytes_per_node) parts.push_back("memory " + size_text(*to.memory_bytes_per_node));
  if (to.partition) parts.push_back("partition " + *to.partition);
  if (to.account) parts.push_back("account " + *to.account);
  if (to.qos) parts.push_back("QOS " + *to.qos);
  if (to.requeue) parts.emplace_back(*to.requeue ? "requeue" : "no requeue");
  if (to.output) parts.push_back("output " + *to.output);
  if (to.error) parts.push_back("error " + *to.error);
  if (to.labels) {
    for (const auto& label : *to.labels) parts.push_back("the label " + label.first);
  }
  return "updated by " + updated.by + ": " + join(parts, ", ");
}

std::string shares_text(const std::vector<Share>& shares) {
  std::vector<std::string> parts;
  parts.reserve(shares.size());
  for (const auto& share : shares) {
    parts.push_back(share.node + " (" + to_text(share.resources) + ')');
  }
  return join(parts, ", ");
}

std::string text_of(const Placed& placed) { return "placed on " + shares_text(placed.shares); }

std::string text_of(const StageEntered& entered) {
  return "entered the stage " + std::string{name_of(entered.stage)};
}

std::string text_of(const Started& started) {
  return "started on " + started.step.node + " as process " + std::to_string(started.step.pid);
}

std::string text_of(const Signalled& sent) { return signal_text(sent.signal) + " from " + sent.by; }

std::string text_of(const AttemptEnded& ended) {
  return "the attempt ended: " + ended.outcome.detail;
}

std::string text_of(const Requeued& requeued) {
  constexpr std::array causes{"on request", "for a retry", "after a fault of its node",
                              "after its preemption"};
  return std::string{"queued again "} + causes.at(static_cast<size_t>(requeued.cause)) +
         until(requeued.not_before);
}

std::string text_of(const Ended& ended) {
  return std::string{name_of(ended.outcome.state)} + ": " + ended.outcome.detail;
}

std::string text_of(const ElementsDetached& detached) {
  return elements(detached.elements) + (detached.started ? " started" : " singled out");
}

std::string text_of(const ElementsUnblocked& unblocked) {
  return "the dependencies of " + elements(unblocked.elements) + " are met";
}

std::string text_of(const ElementsWithdrawn& withdrawn) {
  return elements(withdrawn.elements) + " will not start: " + withdrawn.detail;
}

std::string text_of(const Stranded& stranded) { return "waits in vain: " + stranded.obstacle; }

std::string text_of(const StepAsked& asked) {
  return step_text(asked.step) + " (" + asked.request.name + ") was asked for";
}

std::string text_of(const StepPlaced& placed) {
  return step_text(placed.step) + " was placed on " + shares_text(placed.shares);
}

std::string text_of(const StepStopRequested& stop) {
  return "stopping " + step_text(stop.step) + ": " + stop.request.detail;
}

std::string text_of(const StepEnded& ended) {
  return step_text(ended.step.number) + " ended: " + ended.step.outcome.value_or(Outcome{}).detail;
}

std::string text_of(const TaskChanged& changed) {
  const auto& task = changed.task;
  auto text = "task " + task.name + " is " + std::string{name_of(task.state)};
  if (task.restarts > 0) text += " after " + counted(task.restarts, "restart");
  const auto telling =
      std::find_if(task.events.rbegin(), task.events.rend(), [](const auto& event) {
        return event.kind == TaskEventKind::started || !event.detail.empty();
      });
  return telling == task.events.rend() || telling->detail.empty() ? text
                                                                  : text + ": " + telling->detail;
}

}  // namespace

std::string kind_of(const event::Any& what) {
  std::string word;
  for (const char letter : std::visit([](const auto& held) { return held.record_name; }, what)) {
    if (std::isupper(letter) != 0 && !word.empty()) word += '_';
    word += static_cast<char>(std::tolower(letter));
  }
  return word;
}

std::string describe(const event::Any& what) {
  return std::visit([](const auto& held) { return text_of(held); }, what);
}

}  // namespace troupe
