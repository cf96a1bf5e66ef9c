#include "actors/agent/execution.hpp"

#include <utility>

namespace troupe {

Execution::Effects Execution::adopt() {
  is_adopting_ = true;
  return {.commands = {launcher::Inspect{report_.step}}};
}

Execution::Effects Execution::on_report(const StepReport& report) {
  if (!std::exchange(is_adopting_, false) && report_.outcome) return {};
  report_ = report;
  return {.report = true};
}

Execution::Effects Execution::tell(Control control) const {
  if (!is_adopting_ && (report_.phase <= StepPhase::ready || report_.outcome)) return {};
  return {.commands = {launcher::Tell{report_.step, std::move(control)}}};
}

Execution::Effects Execution::stop(const StopRequest& request) {
  if (is_adopting_) return tell(request);
  if (report_.phase <= StepPhase::ready) {
    prepared_.reset();
    report_.phase = StepPhase::ended;
    report_.outcome = Outcome{.state = request.state, .detail = request.detail};
  }
  return report_.outcome ? Effects{.report = true} : tell(request);
}

Execution::Effects Execution::on_order(const order::Any& order) {
  return std::visit(
      Overloaded{
          [&](const order::Prepare& prepare) {
            if (!is_adopting_ && report_.phase <= StepPhase::ready) {
              prepared_ = prepare.spec;
              report_.phase = StepPhase::ready;
            }
            return Effects{.report = true};
          },
          [&](const order::Go&) {
            if (report_.phase != StepPhase::ready) return Effects{.report = true};
            report_.phase = StepPhase::launching;
            return Effects{.commands = {launcher::Launch{std::exchange(prepared_, nullptr)}}};
          },
          [&](const order::Inquire&) { return Effects{.report = true}; },
          [&](const StopRequest& request) { return stop(request); },
          [&](const command::Signal& signal) { return tell(signal); },
          [&](const NewLimit& limit) { return tell(limit); },
          [&](const order::Forget&) {
            return Effects{.commands = {launcher::Forget{report_.step}}, .done = true};
          },
      },
      order);
}

}  // namespace troupe
