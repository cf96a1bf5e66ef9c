#include "runtime/simulation/plot/fault_kinds.hpp"

#include "runtime/simulation/world/site.hpp"
#include "runtime/simulation/world/socket.hpp"

namespace troupe::simulation {
namespace {

bool is_live_node(const Machine& machine) {
  return machine.plan().node && machine.daemon() != nullptr;
}
bool has_line(const Machine& machine) {
  return is_live_node(machine) && !machine.plan().is_controller;
}

/// Marks the machine as troubled for the blow's span, and says so.
std::string troubling(const Blow& blow, Machine& machine, const std::string& what) {
  machine.trouble_for(blow.span);
  return machine.name() + ' ' + what + " for " + to_text(blow.span);
}

std::string crash_an_actor_of(Machine& machine, Dice& dice) {
  if (machine.daemon() == nullptr) return "";
  // By kind first, or the many jobs would take nearly all the blows.
  std::map<std::string, std::vector<std::string>> paths;
  for (auto& actor : machine.daemon()->actors()) {
    const bool is_one_of_many = actor.kind == "job" || actor.kind == "node" ||
                                actor.kind == "link" || actor.kind == "executor";
    paths[is_one_of_many ? actor.kind : actor.path].push_back(actor.path);
  }
  if (paths.empty()) return "";
  const auto& path =
      dice.pick(paths.contains("job") && dice.percent(25) ? paths["job"] : dice.pick(paths).second);
  machine.daemon()->crash(path);
  machine.trouble_for(std::chrono::seconds{1});
  return "the actor " + path + " crashes";
}

std::string crash_actor(const Blow& blow) { return crash_an_actor_of(blow.machine, blow.dice); }

std::string crash_controller_actor(const Blow& blow) {
  return crash_an_actor_of(blow.world.controller(), blow.dice);
}

std::string kill_daemon(const Blow& blow) {
  if (blow.machine.daemon() == nullptr) return "";
  blow.machine.kill_daemon(blow.span);
  return blow.machine.name() + " has its daemon killed, and none for " + to_text(blow.span);
}

std::string freeze(const Blow& blow) {
  auto* daemon = blow.machine.daemon();
  if (daemon == nullptr) return "";
  daemon->frozen_until = std::max(daemon->frozen_until, blow.until);
  return troubling(blow, blow.machine, "has its daemon frozen");
}

std::string lose_power(const Blow& blow) {
  auto& machine = blow.machine;
  if (!machine.is_on()) return "";
  machine.power_off();
  if (machine.plan().is_in_pool && blow.dice.percent(60)) return machine.name() + " vanishes";
  blow.world.scene.agenda.at(blow.until, [&machine] { machine.power_on(); });
  return machine.name() + " loses power for " + to_text(blow.span);
}

std::string boot_unasked(const Blow& blow) {
  if (!blow.machine.plan().is_in_pool || blow.machine.is_on()) return "";
  blow.machine.power_on();
  return blow.machine.name() + " is booted behind the controller's back";
}

std::string cut_line(const Blow& blow) {
  if (!has_line(blow.machine)) return "";
  const auto way = blow.dice.one_of({0, 1, 2, 2});
  for (int side = 0; auto& until : blow.machine.cut_until) {
    if (way == side++ || way == 2) until = std::max(until, blow.until);
  }
  constexpr std::array ways{"cannot send", "cannot receive", "is cut off"};
  return troubling(blow, blow.machine, ways.at(way));
}

std::string slow_line(const Blow& blow) {
  if (!has_line(blow.machine)) return "";
  blow.machine.slow_until = blow.until;
  return troubling(blow, blow.machine, "has a slow line");
}

std::string reset_connection(const Blow& blow) {
  const auto connection = blow.machine.connection.lock();
  if (!connection) return "";
  reset(*connection);
  blow.machine.trouble_for({});
  return blow.machine.name() + " has its connection reset";
}

std::string ignore_work(const Blow& blow) {
  if (!has_line(blow.machine)) return "";
  blow.machine.ignores_work_until = blow.until;
  return troubling(blow, blow.machine, "heartbeats, but ignores new work");
}

std::string fill_disk(const Blow& blow) {
  auto& disk = blow.world.disk;
  const bool is_full = blow.dice.percent(60);
  (is_full ? disk.full_until : disk.nearly_full_until) = blow.until;
  for (auto* controller : blow.world.controllers()) controller->trouble_for(blow.span);
  return troubling(blow, blow.world.controller(),
                   is_full ? "has a full disk" : "has a nearly full disk");
}

std::string spoil_sync(const Blow& blow) {
  if (blow.world.disk.next_mishap) return "";
  blow.world.disk.next_mishap = Disk::Mishap{blow.dice.percent(50), blow.dice.percent(50)};
  return "the next sync will go wrong";
}

std::string break_launches(const Blow& blow) {
  if (!is_live_node(blow.machine)) return "";
  blow.machine.host.launches_fail_until = blow.until;
  return blow.machine.name() + " fails each launch for " + to_text(blow.span);
}

std::string stall_launches(const Blow& blow) {
  if (!is_live_node(blow.machine)) return "";
  blow.machine.host.launches_stall_until = blow.until;
  return troubling(blow, blow.machine, "is stuck in each launch");
}

std::string kill_shepherd(const Blow& blow) {
  auto& host = blow.machine.host;
  if (host.spool().empty()) return "";
  const auto& [step, shepherd] = blow.dice.pick(host.spool());
  if (shepherd.report().outcome) return "";
  auto story = "the shepherd of " + to_text(step.attempt) + " is killed";
  blow.machine.trouble_for({});
  host.kill_shepherd(step);
  return story;
}

std::string stick_process(const Blow& blow) {
  if (!is_live_node(blow.machine)) return "";
  blow.machine.host.leave_stuck_process(blow.span);
  return blow.machine.name() + " has a process that will not die for " + to_text(blow.span);
}

std::string spoil_hook(const Blow& blow) {
  const auto hook = blow.dice.one_of(
      {Hook::prolog, Hook::prolog, Hook::epilog, Hook::job_ended, Hook::health_check});
  auto& machine = hook == Hook::job_ended ? blow.world.controller() : blow.machine;
  if (!is_set(hook, blow.world.configs.back().hooks) ||
      (hook != Hook::job_ended && !machine.plan().node))
    return "";
  const auto kind = blow.dice.one_of({Misconduct::fails, Misconduct::hangs});
  machine.hooks[hook] = {kind, blow.until};
  return "the hook " + std::string{name_of(hook)} + ' ' + std::string{name_of(kind)} + " on " +
         machine.name() + " for " + to_text(blow.span);
}

std::string spoil_power_program(const Blow& blow) {
  using enum Misconduct;
  using enum PowerAction;
  if (!blow.machine.plan().is_in_pool) return "";
  const auto action = blow.dice.one_of({resume, resume, resume, suspend, suspend, resume_failed});
  const auto kind = blow.dice.one_of({fails, hangs, lies, action == resume ? dawdles : lies});
  blow.machine.power_programs[action] = {kind, blow.until};
  return "the program " + std::string{name_of(action)} + ' ' + std::string{name_of(kind)} +
         " for " + blow.machine.name() + " for " + to_text(blow.span);
}

std::string cut_from_store(const Blow& blow) {
  auto& until = blow.machine.cut_from_store_until;
  until = std::max(until, blow.until);
  return troubling(blow, blow.machine, "cannot reach the store");
}

template <FaultKind kind>
std::string at_controller(const Blow& blow) {
  return kind({blow.world, blow.dice, blow.world.controller(), blow.span, blow.until});
}

}  // namespace

std::vector<FaultKind> fail_over_kinds() {
  return {at_controller<kill_daemon>, at_controller<lose_power>, at_controller<freeze>,
          at_controller<freeze>, at_controller<cut_from_store>};
}

std::vector<FaultKind> fault_kinds() {
  return {crash_actor,
          crash_actor,
          crash_controller_actor,
          crash_controller_actor,
          crash_controller_actor,
          kill_daemon,
          kill_daemon,
          freeze,
          freeze,
          lose_power,
          lose_power,
          boot_unasked,
          cut_line,
          cut_line,
          slow_line,
          reset_connection,
          ignore_work,
          fill_disk,
          spoil_sync,
          break_launches,
          break_launches,
          stall_launches,
          kill_shepherd,
          stick_process,
          spoil_hook,
          spoil_hook,
          spoil_power_program,
          spoil_power_program,
          spoil_power_program};
}

}  // namespace troupe::simulation
