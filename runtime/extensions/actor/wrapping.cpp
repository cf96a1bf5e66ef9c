// Asks executors and task drivers for the commands that go before a job's own.

#include "protocol/records/text.hpp"
#include "runtime/extensions/actor/extensions_actor.hpp"
#include "runtime/extensions/guest/translation.hpp"

namespace troupe::hosting {

void ExtensionsActor::on(Wrap& wrap, const Answer<Wrapped>& answer) {
  const auto launch = std::make_shared<LaunchSpec>(*wrap.launch);
  if (launch->spec.executor == group_executor) {
    const auto payload = std::make_shared<Payload>(*launch->payload);
    launch->payload = payload;
    return drive_from(0, launch, payload, answer);
  }
  ask_for_wrapper(launch->spec.executor, *launch, nullptr, answer, [=](ext::Words& words) {
    launch->wrapper = std::move(words);
    answer({launch});
  });
}

void ExtensionsActor::drive_from(size_t index, const std::shared_ptr<LaunchSpec>& launch,
                                 const std::shared_ptr<Payload>& payload,
                                 const Answer<Wrapped>& answer) {
  if (index == payload->tasks.size()) return answer({launch});
  const auto& task = payload->tasks[index];
  if (!task.plan || task.plan->driver.empty())
    return drive_from(index + 1, launch, payload, answer);
  ask_for_wrapper(task.plan->driver, *launch, &task, answer, [=, this](ext::Words& words) {
    auto& plan = payload->tasks[index].plan.value();
    plan.command.insert(plan.command.begin(), words.begin(), words.end());
    if (!plan.command.empty()) return drive_from(index + 1, launch, payload, answer);
    answer({.failure{.state = JobState::launch_failed,
                     .detail = about(plan.driver, "the task needs a command in its Config")}});
  });
}

void ExtensionsActor::ask_for_wrapper(const std::string& name, const LaunchSpec& launch,
                                      const Task* task, const Answer<Wrapped>& answer,
                                      const std::function<void(ext::Words&)>& then) {
  const auto words = std::make_shared<ext::Words>();
  const auto errand =
      [words, shown = launch_of(launch, premises_.node.value(), task)](ext::Extension& it) {
        *words = it.on_launch(shown);
        const auto whole = join(*words, " ");
        if (whole.size() <= limits::command_bytes && whole.find('\0') == std::string::npos) return;
        throw ext::Refusal{"its command for the job is too long, or holds a NUL byte"};
      };
  consult(name, {Role::executor, errand, whenever}, [=](const Verdict& verdict) {
    if (verdict.ending == Ending::done) return then(*words);
    const bool is_miscast = verdict.ending == Ending::not_its_role;
    answer({.failure{.state = JobState::launch_failed,
                     .detail = about(name, is_miscast ? "it is no executor" : verdict.cause),
                     .node_at_fault = !is_miscast && verdict.ending != Ending::refused}});
  });
}

}  // namespace troupe::hosting
