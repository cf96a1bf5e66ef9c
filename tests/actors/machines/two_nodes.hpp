#pragma once

// A job's machine and its nodes' executors together, with launchers that only keep a spool.

#include <csignal>
#include <deque>

#include "actors/agent/execution.hpp"
#include "actors/job/briefing.hpp"
#include "actors/job/machine.hpp"
#include "actors/job/step_record.hpp"

namespace troupe::test::job_steps {

using namespace std::chrono_literals;
using enum JobState;

inline constexpr AttemptId first_attempt{7, 1};

inline Share holding(const std::string& node, int cpus, uint32_t tasks,
                     std::vector<uint32_t> gpus = {}) {
  return {node, "boot", {cpus * millis_per_cpu, 8 << 20}, tasks, std::move(gpus)};
}

struct PlainNode {
  Execution execution{first_attempt};
  std::map<uint32_t, StepReport> spool;
  std::map<uint32_t, int> launches;
  std::map<uint32_t, std::vector<int>> signals;
  std::map<uint32_t, Policies> policies;
  bool has_run_epilog = false;
  bool is_cut_off = false;
};

struct TwoNodes {
  std::shared_ptr<ClusterConfig> config = std::make_shared<ClusterConfig>();
  ClusterIdentity cluster;
  Instant now{1h};
  JobMachine machine{{.id = 7, .spec{.demand{{Chunk{}}}, .policies{.requeue = false}}}};
  const Job& job = machine.job;
  std::map<std::string, PlainNode> nodes{{"a", {}}, {"b", {}}};
  std::deque<effect::Send> orders;
  std::deque<NodeReport> reports;
  std::map<uint32_t, JobStep> ends;
  int keys = 0;

  Result<api::Done> feed(const input::Any& input) {
    Turn turn{machine, now, config, cluster};
    handle(turn, input);
    for (const auto& entry : std::exchange(turn.machine.unsaved, {})) {
      const auto* ended = std::get_if<event::StepEnded>(&entry.what);
      if (ended != nullptr && !ends.emplace(ended->step.number, ended->step).second) {
        throw std::logic_error{"a step has ended twice"};
      }
    }
    machine = turn.machine;
    for (const auto& effect : turn.effects) {
      if (const auto* send = std::get_if<effect::Send>(&effect)) orders.push_back(*send);
      if (!std::holds_alternative<effect::Prepare>(effect)) continue;
      const order::Prepare prepare{launch_spec(job, std::make_shared<Payload>(), *config)};
      for (const auto& node : nodes) orders.push_back({node.first, {first_attempt, prepare}});
    }
    return turn.answer;
  }

  void carry_out(const std::string& name, const Execution::Effects& effects) {
    auto& node = nodes.at(name);
    if (effects.run == Hook::epilog) {
      node.has_run_epilog = true;
      carry_out(name, node.execution.on_hook(Hook::epilog, {}, config->hooks));
    }
    auto told = effects.step_reports;
    if (effects.report && node.execution.report()) told.push_back(*node.execution.report());
    for (const auto& report : told) {
      if (!node.is_cut_off) reports.push_back({name, "boot", report});
    }
    for (const auto& command : effects.commands) obey(name, command);
  }

  void obey(const std::string& name, const launcher::Command& command) {
    auto& node = nodes.at(name);
    if (const auto* launch = std::get_if<launcher::Launch>(&command)) {
      const auto id = launch->spec->step;
      const StepReport started{id, StepPhase::running, Step{id.number, name}};
      if (node.spool.emplace(id.number, started).second) ++node.launches[id.number];
      node.policies[id.number] = launch->spec->spec.policies;
      inspect(name, id.number);
    } else if (const auto* question = std::get_if<launcher::Inspect>(&command)) {
      inspect(name, question->step.number);
    } else if (const auto* forget = std::get_if<launcher::Forget>(&command)) {
      node.spool.erase(forget->step.number);
    } else if (const auto* tell = std::get_if<launcher::Tell>(&command)) {
      control(name, tell->step.number, tell->control);
    }
  }

  void control(const std::string& name, uint32_t step, const Control& order) {
    auto& node = nodes.at(name);
    if (!node.spool.contains(step) || node.spool[step].outcome) return;
    if (const auto* signal = std::get_if<command::Signal>(&order)) {
      node.signals[step].push_back(signal->signal);
    } else if (const auto* limit = std::get_if<NewLimit>(&order)) {
      node.policies[step].time_limit = limit->time_limit;
    } else if (!node.spool[step].stop) {
      node.spool[step].stop = std::get<StopRequest>(order);
      node.spool[step].phase = StepPhase::killing;
      inspect(name, step);
    }
  }

  void inspect(const std::string& name, uint32_t step) {
    auto& node = nodes.at(name);
    const auto report =
        node.spool.contains(step) ? node.spool[step] : StepReport{{first_attempt, step}};
    carry_out(name, node.execution.on_report(report, config->hooks));
  }

  /// Its process there ends so, unless it has been told to stop.
  void finish(const std::string& name, uint32_t step, const Outcome& outcome = {succeeded, 0}) {
    auto& spool = nodes.at(name).spool;
    if (!spool.contains(step) || spool[step].outcome) return;
    auto& report = spool[step];
    report.phase = StepPhase::ended;
    report.outcome =
        report.stop ? Outcome{report.stop->state, {}, SIGTERM, report.stop->detail} : outcome;
    report.usage.cpu = 1s;
    inspect(name, step);
  }

  void pass_an_order() {
    if (orders.empty()) return;
    const auto [name, order] = orders.front();
    orders.pop_front();
    auto& node = nodes.at(name);
    if (!node.is_cut_off) carry_out(name, node.execution.on_order(order.what, config->hooks));
  }

  void pass_a_report() {
    if (reports.empty()) return;
    const auto report = reports.front();
    reports.pop_front();
    feed(report);
  }

  void pass_all() {
    while (!orders.empty() || !reports.empty()) {
      pass_an_order();
      pass_a_report();
    }
  }

  void restart_job() {
    machine = {Job{job}};
    reports.clear();
    feed(input::Recover{});
  }

  void restart_node(const std::string& name) {
    auto& node = nodes.at(name);
    std::erase_if(orders, [&](const auto& send) { return send.node == name; });
    node.execution = Execution{first_attempt};
    carry_out(name, node.execution.adopt());
    for (const auto& entry : std::map{node.spool}) {
      if (entry.first == 0) continue;
      carry_out(name, node.execution.on_order(order::ForStep{entry.first, order::Inquire{}},
                                              config->hooks));
    }
    feed(Resync{});
  }

  void offer() {
    feed(input::Submit{});
    feed(Offer{job.ticket, 1, {{7, {holding("a", 2, 2, {1, 3}), holding("b", 2, 2, {0})}}}});
  }

  void run() {
    offer();
    pass_all();
  }

  Result<api::Done> tell(command::Any what) {
    return feed(input::Command{{}, "ada", std::move(what)});
  }

  /// Gives "done", or the kind of the refusal.
  std::string_view command(command::Any what) {
    const auto answer = tell(std::move(what));
    pass_all();
    const auto* refusal = std::get_if<Refusal>(&answer);
    return refusal == nullptr ? "done" : name_of(refusal->kind);
  }

  command::StartStep asking(StepDemand demand) {
    return {{std::to_string(++keys), "", std::move(demand)}};
  }
  std::string_view start(StepDemand demand = {}) { return command(asking(std::move(demand))); }

  void finish_everywhere(uint32_t step) {
    for (const auto& node : nodes) finish(node.first, step);
    pass_all();
  }

  void wait(Duration span) {
    for (; span > 0s; span -= config->timeouts.start / 4) {
      feed(JobDeadline::steps);
      pass_all();
    }
  }

  /// Its state, or its outcome's.
  std::string_view state_of(uint32_t step) const {
    return ends.contains(step) ? name_of(ends.at(step).outcome->state)
                               : name_of(find_step(job.attempts.back(), step)->state());
  }
};

}  // namespace troupe::test::job_steps
