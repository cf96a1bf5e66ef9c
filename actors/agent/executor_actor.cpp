#include "actors/agent/executor_actor.hpp"

#include <utility>

#include "actors/agent/execution.hpp"
#include "actors/core/spawn.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view repeat = "repeat report";

class ExecutorActor : public Actor {
 public:
  using Handle = ExecutorHandle;

  ExecutorActor(Birth birth, std::string node, AttemptId attempt, bool may_be_in_spool)
      : Actor{std::move(birth)},
        node_{std::move(node)},
        execution_{attempt},
        may_be_in_spool_{may_be_in_spool} {}

  void on(Order& order) { carry_out(execution_.on_order(order.what)); }
  void on(StepReport& report) { carry_out(execution_.on_report(report)); }

 private:
  void start() override {
    if (may_be_in_spool_ || is_restart()) carry_out(execution_.adopt());
  }

  // Repeats go on until the job has recorded the outcome and says to forget the attempt.
  void on_deadline(std::string_view) override {
    ++repeats_;
    carry_out({.report = true});
  }

  void carry_out(Execution::Effects effects) {
    for (auto& command : effects.commands) tell(at::launcher(node_), ToHost{std::move(command)});
    if (effects.done) return finish();
    const auto* report = execution_.report();
    if (report == nullptr) return enter("adopting");
    if (std::exchange(phase_, report->phase) != report->phase) repeats_ = 0;
    enter(name_of(phase_));
    if (effects.report) tell(at::session(node_), *report);
    arm(repeat, backoff(phase_ == StepPhase::running ? 1min : 2s, repeats_, 10min));
  }

  StatusFields status() const override {
    const auto* report = execution_.report();
    if (report == nullptr || !report->process) return {};
    return {{"pid", int64_t{report->process->pid}}};
  }

  std::string node_;
  Execution execution_;
  bool may_be_in_spool_;
  StepPhase phase_ = StepPhase::absent;
  unsigned repeats_ = 0;
};

class ExecutorsActor : public Supervisor {
 public:
  using Handle = ExecutorsHandle;

  ExecutorsActor(Birth birth, std::string node)
      : Supervisor{std::move(birth), {.excess = RestartPolicy::Excess::persist}},
        node_{std::move(node)} {}

  void on(Order& order) {
    const auto address = at::executor(node_, order.attempt);
    if (!attempts_.contains(address.path)) {
      // The spool's attempts all have executors, so there is nothing to forget.
      if (std::holds_alternative<order::Forget>(order.what)) return;
      start_executor(order.attempt, false);
    }
    tell(address, std::move(order));
  }

  void on(Reconcile& reconcile) {
    for (const auto& [path, attempt] : attempts_) {
      tell(Address<ExecutorHandle>{path}, Order{attempt, order::Inquire{}});
    }
    for (const auto& attempt : reconcile.in_spool) {
      if (!attempts_.contains(at::executor(node_, attempt).path)) start_executor(attempt, true);
    }
  }

 private:
  void start() override { enter("supervising"); }
  void on_child_finished(const std::string& path) override { attempts_.erase(path); }

  void start_executor(AttemptId attempt, bool in_spool) {
    const auto path = at::executor(node_, attempt).path;
    attempts_[path] = attempt;
    adopt({path, "executor", [this, attempt, in_spool](Birth birth) {
             return spawn<ExecutorActor>(std::move(birth), node_, attempt, in_spool);
           }});
  }

  std::string node_;
  std::map<std::string, AttemptId> attempts_;  ///< By path.
};

}  // namespace

ChildSpec executors_actor(const std::string& node) {
  return {at::executors(node).path, "supervisor",
          [node](Birth birth) { return spawn<ExecutorsActor>(std::move(birth), node); }};
}

}  // namespace troupe
