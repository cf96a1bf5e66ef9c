// What the daemon asks of steps. How their keepers are followed is in steps_watch.cpp.

#include "runtime/shepherd/launcher/steps.hpp"

#include <stdexcept>
#include <utility>

#include "protocol/records/limits.hpp"
#include "runtime/shepherd/spool/group_folders.hpp"
#include "runtime/shepherd/spool/runner_socket.hpp"
#include "runtime/shepherd/step/placement.hpp"

namespace troupe::shepherd {
namespace {

StepReport refused(const StepId& step, Outcome outcome) {
  Status status{.report = {.step = step}};
  status.end(std::move(outcome));
  return status.report;
}

bool is_runnable_group(const std::vector<Task>& tasks) {
  const auto is_fit = [](const Task& task) {
    return task.plan && task.name.size() <= limits::task_name_bytes;
  };
  return !tasks.empty() && tasks.size() <= limits::group_tasks &&
         std::ranges::all_of(tasks, is_fit);
}

/// What its status may hold beyond that of any step.
size_t extra_status_bytes(const Assignment& assignment, const std::string& node) {
  const auto& launch = *assignment.launch;
  const auto tasks = has_foreman(launch) ? launch.payload->tasks.size() : 0;
  return assignment.paths.output.size() + assignment.paths.error.size() + node.size() +
         tasks * max_task_report_bytes;
}

/// Why no state of this node would let the step start, if that is so.
std::optional<std::string> objection_to(const LaunchSpec& launch) {
  if (!launch.payload) return "it has neither a script nor a command";
  if (has_foreman(launch) && !is_runnable_group(launch.payload->tasks)) {
    return "its tasks lack plans, or exceed the limits";
  }
  if (::geteuid() != 0 && must_become(launch.owner)) {
    return "cannot become user " + launch.owner.name + ": the node's daemon does not run as root";
  }
  return std::nullopt;
}

uint64_t memory_limit(const LaunchSpec& launch, const std::string& node, const Resources& booked) {
  const auto own = step_placement_on(node, launch).share.resources.memory_bytes;
  return std::max<int64_t>(own > 0 ? own : booked.memory_bytes, 0);
}

std::shared_ptr<const LaunchSpec> with_empty_payload(LaunchSpec launch) {
  launch.payload = std::make_shared<Payload>();
  return std::make_shared<LaunchSpec>(std::move(launch));
}

}  // namespace

Steps::Steps(Site& site, GroupCache& groups, Notify notify)
    : site_{site}, groups_{groups}, notify_{std::move(notify)} {
  for (const auto& step : site_.spool.steps()) adopt(step);
}

void Steps::launch(std::shared_ptr<const LaunchSpec> launch) {
  const auto step = launch->step;
  const auto known = entries_.find(step);
  if (known != entries_.end() && !known->second.forgotten) return notify_(report(step));
  if (!launch->payload && has_runner(*launch)) launch = with_empty_payload(*launch);
  if (auto objection = objection_to(*launch)) {
    return notify_(refused(step, {.state = JobState::launch_failed, .detail = *objection}));
  }
  if (known != entries_.end()) {
    known->second.successor = std::move(launch);
    return stuck_.contains(step) ? give_up_waiting_for(step) : notify_(report(step));
  }
  try {
    start_shepherd(std::move(launch));
  } catch (const std::exception& error) {
    // Nothing has run, so the step may as well be absent from now on.
    return notify_(refused(step, node_fault(JobState::launch_failed, error.what())));
  }
  // A job step must be accepted in time. An attempt has been, when its node was ready for it.
  if (step.number != 0) notify_(StepReport{.step = step, .phase = StepPhase::launching});
}

void Steps::start_shepherd(std::shared_ptr<const LaunchSpec> launch) {
  const auto step = launch->step;
  const auto booked = placement_on(site_.node_name, *launch).share.resources;
  const auto cpus = site_.cpus.choose(step.attempt, booked.millicpus);
  const auto runner_uid = has_runner(*launch) ? std::optional{launch->owner.uid} : std::nullopt;
  Assignment assignment{
      .paths = runner_uid ? StreamPaths{} : stream_paths(*launch, site_.node_name),
      .groups = groups_.find(launch->owner),
      .lease = site_.cgroups.lend(memory_limit(*launch, site_.node_name, booked), cpus),
      .claim = {.job = job_ref(*launch),
                .boot_id = site_.spool.boot_id(),
                .pid_namespace = site_.pid_namespace,
                .cpus = cpus,
                .runner_uid = runner_uid}};
  assignment.launch = std::move(launch);
  if (assignment.lease) assignment.claim.cgroup = assignment.lease->cgroup;

  const auto path = site_.spool.step_file(step);
  std::optional<StepFile> file;
  pid_t shepherd = 0;
  try {
    file =
        StepFile::create(path, assignment.claim, extra_status_bytes(assignment, site_.node_name));
    shepherd = shepherds_.assign(assignment, *file);
  } catch (...) {
    if (file) ::unlink(path.c_str());
    if (assignment.lease) site_.cgroups.take_back(std::move(*assignment.lease), true);
    throw;
  }
  children_.emplace(shepherd, step);
  site_.cpus.hold(step, cpus);
  entries_.emplace(step, Entry{.keeper = Keeper::shepherd,
                               .shepherd = shepherd,
                               .lease = std::move(assignment.lease),
                               .runner_uid = runner_uid});
}

void Steps::refuse_successor(const StepId& step, Outcome outcome) {
  if (std::exchange(entries_.at(step).successor, nullptr))
    notify_(refused(step, std::move(outcome)));
}

void Steps::give_up_waiting_for(const StepId& step) {
  refuse_successor(step,
                   node_fault(JobState::launch_failed, "an earlier run is still being killed"));
}

void Steps::tell(const StepId& step, const Control& control) {
  const auto entry = entries_.find(step);
  if (entry == entries_.end()) return;
  if (const auto* stop = std::get_if<StopRequest>(&control)) {
    refuse_successor(step, {.state = stop->state, .detail = stop->detail});
  }
  if (entry->second.reported == StepPhase::ended) return;
  amend_orders(step, [&](Orders& orders) { orders.add(control); });
}

void Steps::forget(const StepId& step) {
  const auto entry = entries_.find(step);
  if (entry == entries_.end()) return;
  if (entry->second.keeper == Keeper::none) return drop(step);
  // The file stays for as long as its keeper, so that a later launcher would finish the work.
  entry->second.forgotten = true;
  entry->second.successor.reset();
  site_.cpus.release(step);  // The controller has freed its booking.
  amend_orders(step, [](Orders& orders) { orders.forget = true; });
}

void Steps::amend_orders(const StepId& step, const std::function<void(Orders&)>& amend) {
  const auto file = file_of(step);
  if (!file.exists()) return;
  auto orders = file.orders();
  amend(orders);
  file.write(orders);
  const auto keeper = file.keeper();
  for (const int signal : {orders_signal, SIGCONT}) send_signal(keeper, signal);
}

void Steps::drop(const StepId& step) {
  if (entries_.at(step).task_changes > 0) retire_group_folder(site_.spool, step);
  ::unlink(site_.spool.step_file(step).c_str());
  if (entries_.at(step).runner_uid) RunnerSocket{site_.spool, step}.remove();
  entries_.erase(step);
}

StepReport Steps::report(const StepId& step) const {
  const auto entry = entries_.find(step);
  if (entry == entries_.end()) return {.step = step};
  if (entry->second.successor) return {.step = step, .phase = StepPhase::launching};
  if (entry->second.forgotten) return {.step = step};
  return status_of(step, entry->second).report;
}

std::vector<StepReport> Steps::reports() const {
  std::vector<StepReport> reports;
  for (const auto& [step, entry] : entries_) {
    if (!entry.forgotten || entry.successor) reports.push_back(report(step));
  }
  return reports;
}

StuckProcesses Steps::stuck() const {
  StuckProcesses all;
  for (const auto& [step, descriptions] : stuck_) {
    all.descriptions.insert(all.descriptions.end(), descriptions.begin(), descriptions.end());
  }
  return all;
}

std::optional<Addressee> Steps::addressee(const StepId& step) const {
  const auto entry = entries_.find(step);
  if (entry == entries_.end() || entry->second.forgotten) return std::nullopt;
  return Addressee{entry->second.runner_uid, entry->second.reported == StepPhase::ended};
}

StepFile Steps::file_of(const StepId& step) const {
  return StepFile::open(site_.spool.step_file(step));
}

Status Steps::status_of(const StepId& step, const Entry& entry) const {
  auto status = file_of(step).status(step);
  if (entry.keeper == Keeper::none && !status.has_ended()) {
    status.end_abandoned(entry.death ? entry.death->detail : "its file in the spool is damaged");
  }
  return status;
}

}  // namespace troupe::shepherd
