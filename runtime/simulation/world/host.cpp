#include "runtime/simulation/world/host.hpp"

namespace troupe::simulation {

using namespace std::chrono_literals;

void Host::obey(const launcher::Command& command) {
  std::visit(Overloaded{
                 [&](const launcher::Launch& order) { launch(order.spec); },
                 [&](const launcher::Inspect& order) { inspect(order.step); },
                 [&](const launcher::Tell& order) {
                   tend(order.step, [&](Shepherd& shepherd) { shepherd.obey(order.control); });
                 },
                 [&](const launcher::Forget& order) { tend(order.step, &Shepherd::forget); },
                 [&](const launcher::TakeSurvey&) { survey(); },
                 [&](const launcher::Deliver& deliver) { post(launcher::Delivered{deliver.tag}); },
                 [&](const launcher::Read& read) { post(launcher::Output{read.tag}); },
                 [&](const launcher::Contact& contact) {
                   contact_ = std::max(contact_, std::optional{clock_origin_ + contact.at});
                 },
             },
             command);
}

void Host::launch(const std::shared_ptr<const LaunchSpec>& spec) {
  const auto step = spec->step;
  const auto now = scene_.now();
  if (spool_.contains(step)) return inspect(step);
  if (now < launches_fail_until) {
    scene_.note(node_, "the launch of " + process_text(step) + " fails");
    return post(StepReport{.step = step,
                           .phase = StepPhase::ended,
                           .outcome = Outcome{.state = JobState::launch_failed,
                                              .detail = std::string{broken_node},
                                              .node_at_fault = true}});
  }
  const auto takes = std::max(launches_stall_until - now, scene_.dice.between(100us, 20ms));
  spool_.try_emplace(step, scene_, node_, spec, takes, clock_skew_);
  if (step.number != 0) inspect(step);
  tend(step, {});
}

void Host::inspect(const StepId& step) {
  const auto found = spool_.find(step);
  post(found == spool_.end() ? StepReport{step} : found->second.report());
}

void Host::survey() {
  Survey survey{"boot " + std::to_string(boots_)};
  for (const auto& [step, shepherd] : spool_) survey.steps.push_back(shepherd.report());
  post(std::move(survey));
  post_stuck();
}

void Host::tend(StepId step, const std::function<void(Shepherd&)>& change) {
  const auto found = spool_.find(step);
  if (found == spool_.end()) return;
  auto& shepherd = found->second;
  const auto phase = shepherd.report().phase;
  if (change) change(shepherd);
  shepherd.advance(contact_);
  if (shepherd.is_forgotten()) {
    alarms_.erase(step);
    return void(spool_.erase(found));
  }
  if (shepherd.report().phase != phase) {
    post(shepherd.report());
    scene_.agenda.stir();
  }
  const auto next = shepherd.next_change();
  auto& alarm = alarms_.try_emplace(step, never).first->second;
  if (next >= alarm) return;
  alarm = next;
  scene_.agenda.at(next, [this, step, next] {
    const auto due = alarms_.find(step);
    if (due == alarms_.end() || due->second != next) return;
    alarms_.erase(due);
    tend(step, {});
  });
}

void Host::boot() {
  ++boots_;
  clock_origin_ = scene_.now() - 1s;
}

void Host::lose_power(bool wipes_disk) {
  for (auto& [step, shepherd] : spool_) {
    if (scene_.dice.percent(30)) shepherd.lose_outcome();
    shepherd.abandon("its node was rebooted");
  }
  std::erase_if(spool_, [&](const auto&) { return wipes_disk || scene_.dice.percent(30); });
  alarms_.clear();
  contact_.reset();
  stuck_until_ = {};
}

void Host::kill_shepherd(const StepId& step) {
  tend(step, [](Shepherd& shepherd) { shepherd.abandon("its shepherd was killed"); });
}

void Host::leave_stuck_process(Duration span) {
  stuck_until_ = scene_.now() + span;
  post_stuck();
  scene_.agenda.after(span, [this] { post_stuck(); });
}

void Host::post(launcher::Notice notice) const {
  if (notify) notify(std::move(notice));
}

void Host::post_stuck() const {
  StuckProcesses stuck;
  if (scene_.now() < stuck_until_) stuck.descriptions.emplace_back("process 81 (cp)");
  post(std::move(stuck));
}

}  // namespace troupe::simulation
