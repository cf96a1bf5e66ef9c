#include "config/nomad/ids.hpp"
#include "protocol/records/attributes.hpp"
#include "protocol/records/text.hpp"
#include "runtime/nomad/api/views.hpp"

namespace troupe::nomad {
namespace {

struct EventWording {
  const char* type;
  const char* message;  ///< The event's detail follows it.
  bool fails_task = false;
  const char* field = nullptr;  ///< That has the detail too.
};

/// By TaskEventKind.
constexpr auto event_wordings = std::to_array<EventWording>({
    {"Received", "Task received by client"},
    {"Task Setup", "Building Task Directory"},
    {"Setup Failure", "", true, "SetupError"},
    {"Started", "Task started by client"},
    {"Driver Failure", "", false, "DriverError"},
    {"Terminated", ""},
    {"Restarting", "Task restarting"},
    {"Not Restarting", "", true, "RestartReason"},
    {"Sibling Task Failed", ""},
    {"Leader Task Dead", "Leader Task in Group dead"},
    {"Main Tasks Dead", "Main tasks in the group died"},
    {"Killing", ""},
    {"Killed", "Task successfully killed"},
});
static_assert(event_wordings.size() == names_of<TaskEventKind>.size());

Json event_view(const TaskEvent& event) {
  const auto& wording = event_wordings.at(static_cast<size_t>(event.kind));
  std::string message = wording.message;
  message.append(message.empty() || event.detail.empty() ? "" : " ").append(event.detail);
  const int code = event.exit_status.value_or(0);
  const int signal = event.signal.value_or(0);
  auto details = Json::object();
  if (event.kind == TaskEventKind::terminated) {
    message = "Exit Code: " + std::to_string(code);
    if (signal != 0) message += ", Signal: " + std::to_string(signal);
    details = {{"exit_code", std::to_string(code)}, {"signal", std::to_string(signal)}};
  }
  Json view{{"Type", wording.type},
            {"Time", nanoseconds(event.at)},
            {"DisplayMessage", printable(message)},
            {"Details", std::move(details)},
            {"ExitCode", code},
            {"Signal", signal},
            {"FailsTask", wording.fails_task}};
  if (wording.field != nullptr) view[wording.field] = printable(event.detail);
  return view;
}

/// A task that its node has not seen to its end must not look as if it had succeeded.
TaskReport concluded(TaskReport task, const Attempt& attempt, bool has_failed) {
  if (!attempt.outcome || task.state == TaskState::dead) return task;
  task.state = TaskState::dead;
  task.has_failed = has_failed;
  task.ended_at = attempt.ended_at;
  task.events.push_back(
      {.kind = task.started_at ? TaskEventKind::killing : TaskEventKind::set_up_failed,
       .at = attempt.ended_at.value_or(Instant{}),
       .detail = attempt.outcome->detail});
  return task;
}

Json task_states(const Allocation& allocation, bool has_failed) {
  const auto& attempt = allocation.attempt();
  auto reports = attempt.tasks;
  if (const auto* group = allocation.group(); group != nullptr && reports.empty()) {
    for (const auto& task : group->tasks) reports.push_back({task.name});
  }
  for (auto& report : reports) report = concluded(std::move(report), attempt, has_failed);
  // Some clients read only the tasks, which may exit with 0 at a drain or over a limit.
  const bool all_fail =
      attempt.outcome && has_failed && std::ranges::none_of(reports, &TaskReport::has_failed);
  auto states = Json::object();
  for (const auto& task : reports) {
    auto events = Json::array();
    std::optional<Instant> restarted_at;
    for (const auto& event : task.events) {
      events.push_back(event_view(event));
      if (event.kind == TaskEventKind::restarting) restarted_at = event.at;
    }
    states[task.name] = {{"State", name_of(task.state)},
                         {"Failed", task.has_failed || all_fail},
                         {"Restarts", task.restarts},
                         {"LastRestart", time_or_null(restarted_at)},
                         {"StartedAt", time_or_null(task.started_at)},
                         {"FinishedAt", time_or_null(task.ended_at)},
                         {"Events", std::move(events)}};
  }
  return states;
}

/// Nomad's DesiredStatus, and why.
std::pair<std::string, std::string> desire_for(const Allocation& allocation) {
  const auto& job = *allocation.job;
  const auto& outcome = allocation.attempt().outcome;
  const bool is_last = allocation.number == job.attempts.size();
  if (!outcome && job.stop) return {job.stop->is_preemption ? "evict" : "stop", job.stop->detail};
  if (outcome && (outcome->state == JobState::cancelled || outcome->state == JobState::lost)) {
    return {"stop", outcome->detail};
  }
  if (!is_last) return {"stop", "alloc was rescheduled because it failed"};
  if (allocation.owner->version().is_stopped) return {"stop", "alloc not needed as job is stopped"};
  return {"run", ""};
}

/// Troupe's own words only for what the tasks' events do not tell.
std::string ending_of(const Attempt& attempt, std::string_view status) {
  if (status == "complete") return "All tasks have completed";
  const auto state = attempt.outcome->state;
  const bool is_told = (state == JobState::failed || state == JobState::launch_failed) &&
                       std::ranges::any_of(attempt.tasks, &TaskReport::has_failed);
  return is_told ? "Failed tasks" : printable(attempt.outcome->detail);
}

Instant last_change_of(const Attempt& attempt) {
  auto at = attempt.ended_at.value_or(attempt.stages.back().at);
  for (const auto& task : attempt.tasks) {
    if (!task.events.empty()) at = std::max(at, task.events.back().at);
  }
  return at;
}

Json reschedules_of(const Allocation& allocation, const std::string& cluster) {
  constexpr uint32_t most_shown = 10;
  if (allocation.number == 1) return nullptr;
  auto events = Json::array();
  for (auto number = allocation.number - std::min(allocation.number - 1, most_shown);
       number < allocation.number; ++number) {
    const auto& earlier = allocation.job->attempts[number - 1];
    events.push_back(
        {{"RescheduleTime", nanoseconds(earlier.ended_at.value_or(Instant{}))},
         {"PrevAllocID", config::nomad::allocation_id({allocation.job->id, number}, cluster)},
         {"PrevNodeID", node_id(earlier.shares.front().node)}});
  }
  return {{"Events", std::move(events)}};
}

/// The CLI fails on an allocation whose job lacks its group or one of its tasks.
void complete_group(Json& job, const Allocation& allocation, const Json& states) {
  const auto named = [](Json& list, const std::string& name) -> Json& {
    for (auto& item : list) {
      if (item.value("Name", "") == name) return item;
    }
    list.push_back({{"Name", name}});
    return list.back();
  };
  auto& tasks = named(job["TaskGroups"], allocation.part.group)["Tasks"];
  for (auto state = states.begin(); state != states.end(); ++state) named(tasks, state.key());
}

}  // namespace

Json allocation_stub(const Allocation& allocation, const std::string& cluster) {
  const auto& [owner, part, job, number] = allocation;
  const auto& attempt = allocation.attempt();
  const auto& node = attempt.shares.front().node;
  const auto status = client_status(*job, attempt);
  const auto [desire, why] = desire_for(allocation);
  std::string description = attempt.steps.empty() ? "No tasks have started" : "Tasks are running";
  if (attempt.outcome) description = ending_of(attempt, status);
  const auto neighbour = [&](uint32_t other) {
    const bool exists = other > 0 && other <= allocation.job->attempts.size();
    return exists ? config::nomad::allocation_id({allocation.job->id, other}, cluster) : "";
  };
  const auto changed_at = last_change_of(attempt);
  return {{"ID", allocation.id(cluster)},
          {"EvalID",
           config::nomad::evaluation_id(owner->registration.number, part.evaluation * 2, cluster)},
          {"Name", owner->id() + '.' + part.group + '[' + std::to_string(allocation.index()) + ']'},
          {"Namespace", owner->space()},
          {"NodeID", node_id(node)},
          {"NodeName", node},
          {"JobID", owner->id()},
          {"JobType", "batch"},
          {"JobVersion", part.version},
          {"TaskGroup", part.group},
          {"DesiredStatus", desire},
          {"DesiredDescription", printable(why)},
          {"ClientStatus", status},
          {"ClientDescription", description},
          {"TaskStates", task_states(allocation, status != "complete")},
          {"PreviousAllocation", neighbour(number - 1)},
          {"NextAllocation", neighbour(number + 1)},
          {"RescheduleTracker", reschedules_of(allocation, cluster)},
          {"FollowupEvalID", ""},
          // Clients sort by these, and take one that is newer than its evaluation for new.
          {"CreateIndex",
           attempt.began(Stage::dispatch).value_or(changed_at).time_since_epoch().count()},
          {"ModifyIndex", changed_at.time_since_epoch().count()},
          {"CreateTime", nanoseconds(attempt.began(Stage::dispatch).value_or(changed_at))},
          {"ModifyTime", nanoseconds(changed_at)}};
}

Json allocation_view(const Allocation& allocation, const std::string& cluster, Json job) {
  auto view = allocation_stub(allocation, cluster);
  const auto* group = allocation.group();
  const auto& states = view["TaskStates"];
  auto each = Json::object();
  auto allocated = Json::object();
  for (auto state = states.begin(); state != states.end(); ++state) {
    config::nomad::TaskOutline task;
    for (size_t i = 0; group != nullptr && i < group->tasks.size(); ++i) {
      if (group->tasks[i].name == state.key()) task = group->tasks[i];
    }
    each[state.key()] = {{"CPU", task.mhz}, {"MemoryMB", task.memory_mib}, {"DiskMB", 0}};
    allocated[state.key()] = {{"Cpu", {{"CpuShares", task.mhz}}},
                              {"Memory", {{"MemoryMB", task.memory_mib}}}};
  }
  complete_group(job, allocation, states);
  job["Version"] = allocation.part.version;
  const auto& booked = allocation.attempt().shares.front().resources;
  const auto disk = group != nullptr ? group->disk_mib : 0;
  view.update(
      {{"Job", std::move(job)},
       {"Resources",
        {{"CPU", booked.millicpus * mhz_per_cpu / millis_per_cpu},
         {"MemoryMB", booked.memory_bytes >> 20},
         {"DiskMB", disk}}},
       {"TaskResources", std::move(each)},
       {"AllocatedResources", {{"Tasks", std::move(allocated)}, {"Shared", {{"DiskMB", disk}}}}},
       {"Metrics", Json::object()}});
  return view;
}

}  // namespace troupe::nomad
