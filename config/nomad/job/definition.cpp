#include <algorithm>
#include <set>

#include "config/nomad/attributes.hpp"
#include "config/nomad/base64.hpp"
#include "config/nomad/job/parts.hpp"
#include "config/scan.hpp"
#include "protocol/records/labels.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config::nomad {
namespace {

using namespace std::chrono_literals;

constexpr int32_t usual_priority = 50;
constexpr size_t most_groups = 100;
constexpr int64_t most_allocations = 50'000;
constexpr size_t longest_id = 256;

/// What a group takes from its job.
struct Family {
  const Definition& job;
  Inheritance inherited;
  Siting siting;
};

void read_rescheduling(Fields rule, Policies& policies) {
  const bool is_unlimited = rule.flag("Unlimited");
  const auto attempts = rule.number("Attempts", is_unlimited ? 0 : 1, 0, INT32_MAX);
  const auto window = rule.duration("Interval", is_unlimited ? 0h : 24h);
  const auto longest = rule.duration("MaxDelay");
  const auto growth =
      rule.choice("DelayFunction", {"constant", "exponential", "fibonacci"}, "constant");
  policies.retry_delay = rule.duration("Delay", 5s);
  policies.retries = static_cast<uint32_t>(
      is_unlimited ? limits::retries : std::min<int64_t>(attempts, limits::retries));
  if (is_unlimited || attempts > limits::retries) {
    rule.warn("", "an allocation is rescheduled at most " + counted(limits::retries, "time"));
  }
  RetryPace pace{enum_named<Growth>(growth).value_or(Growth::doubling)};
  if (longest > 0s) pace.longest_delay = longest;
  if (window > 0s && !is_unlimited) pace.window = window;
  policies.retry_pace = std::make_shared<const RetryPace>(pace);
  rule.warn_of_unread();
}

void read_disconnection(Fields& group, Policies& policies) {
  constexpr std::string_view own_timeout = "has no effect: the cluster's `timeouts.lost` holds";
  Duration patience{};
  if (group.says_anything("StopAfterClientDisconnect")) {
    patience = group.duration("StopAfterClientDisconnect");
  }
  if (group.says_anything("PreventRescheduleOnLost")) {
    policies.requeue = !group.flag("PreventRescheduleOnLost");
  }
  group.warn_of_any("MaxClientDisconnect", own_timeout);
  if (group.find("Disconnect") != nullptr) {
    auto rule = group.object("Disconnect");
    if (rule.says_anything("StopOnClientAfter")) patience = rule.duration("StopOnClientAfter");
    policies.requeue = rule.flag("Replace", policies.requeue);
    rule.warn_of_any("LostAfter", own_timeout);
    rule.pass_over({"Reconcile"});
    rule.warn_of_unread();
  }
  if (patience > 0s) policies.stop_after_disconnect = patience;
}

/// Those that never run at one time share their room.
Resources room_for(const std::vector<TaskReading>& tasks) {
  Resources room;
  std::map<TaskPhase, Resources> by_phase;
  for (const auto& [task, outline, resources, user] : tasks) {
    const auto phase =
        task.plan->phase == TaskPhase::alongside ? TaskPhase::main : task.plan->phase;
    (task.plan->is_sidecar ? room : by_phase[phase]) += resources;
  }
  Resources most;
  for (const auto& [phase, need] : by_phase) {
    most.millicpus = std::max(most.millicpus, need.millicpus);
    most.memory_bytes = std::max(most.memory_bytes, need.memory_bytes);
    for (const auto& [name, count] : need.counted) {
      most.counted[name] = std::max(most.count_of(name), count);
    }
  }
  return room += most;
}

std::vector<TaskReading> read_tasks(Fields& group, Family& family, const std::string& circle) {
  std::vector<TaskReading> tasks;
  std::set<std::string> names;
  auto list = group.list("Tasks");
  if (list.empty() || list.size() > limits::group_tasks) {
    group.refuse("Tasks", "a group needs from 1 to " + counted(limits::group_tasks, "task"));
  }
  for (auto& fields : list) {
    const auto& task = tasks.emplace_back(read_task(fields, family.inherited));
    if (!names.insert(task.task.name).second) fields.refuse("Name", "another task has this name");
    if (task.user != tasks.front().user) {
      fields.refuse("User", "all tasks of a group must have the same user");
    }
    family.siting.read_constraints(fields, circle);
    family.siting.read_affinities(fields);
    fields.warn_of_unread();
  }
  const auto count = [&](auto has) { return std::ranges::count_if(tasks, has); };
  if (count([](auto& it) { return it.task.plan->phase == TaskPhase::main; }) == 0) {
    group.refuse("Tasks", "a group needs a task without a lifecycle");
  }
  if (count([](auto& it) { return it.task.plan->is_leader; }) > 1) {
    group.refuse("Tasks", "only one task may be the leader");
  }
  return tasks;
}

void check_group(Fields& group) {
  check_networks(group);
  group.refuse_any("Services", "services are not supported");
  group.refuse_any("Volumes", "volumes are not supported; tasks see the node's file systems");
  group.warn_of_any("Scaling");
  group.pass_over({"Consul", "Migrate", "Update"});
  group.warn_of_unread();
}

Group read_group(Fields& fields, Family family) {
  const auto& job = family.job;
  Group group{
      {fields.text("Name"), static_cast<uint32_t>(fields.number("Count", 1, 0, most_allocations))}};
  const auto& name = group.outline.name;
  if (name.empty() || name.size() > longest_id) fields.refuse("Name", "a group needs a short name");
  auto disk = fields.object("EphemeralDisk");
  group.outline.disk_mib = disk.number("SizeMB", 300, 0, INT32_MAX);
  for (const auto* moves : {"Sticky", "Migrate"}) disk.warn_of_any(moves);

  auto& inherited = family.inherited;
  inherited.variables["NOMAD_GROUP_NAME"] = name;
  for (auto& [key, value] : fields.table("Meta")) inherited.meta[key] = std::move(value);
  inherited.restart = read_restart_rule(fields.object("RestartPolicy"), {3, 24h, 15s});
  if (fields.says_anything("ShutdownDelay"))
    inherited.kill_delay = fields.duration("ShutdownDelay");

  const auto whole_name = job.space + '/' + job.id;
  const auto circle = whole_name + ' ' + name;
  auto& siting = family.siting;
  siting.read_constraints(fields, circle);
  siting.read_affinities(fields);
  siting.read_spreads(fields);
  auto tasks = read_tasks(fields, family, circle);
  for (auto& spread : siting.spreads) {
    if (spread.circle.empty()) spread.circle = circle;
    if (!spread.targets.empty()) spread.jobs = group.outline.count;
  }

  auto& spec = group.allocation.spec;
  spec = {.name = job.name,
          .executor = std::string{group_executor},
          .demand{.chunks{{.each = room_for(tasks), .constraints = std::move(siting.constraints)}},
                  .affinities = std::move(siting.affinities),
                  .spreads = std::move(siting.spreads)},
          .policies{.priority = job.priority - usual_priority},
          .streams{.folder = "/"},
          .labels{{std::string{labels::dialect}, "nomad"},
                  {std::string{job_label}, whole_name},
                  {std::string{group_label}, name}}};
  if (job.pool != "default" && job.pool != "all") spec.policies.partition = job.pool;
  read_rescheduling(fields.object("ReschedulePolicy"), spec.policies);
  read_disconnection(fields, spec.policies);
  group.allocation.may_fit_nowhere = true;
  group.allocation.user = tasks.front().user;
  for (auto& task : tasks) {
    const auto& plan = *task.task.plan;
    spec.policies.kill_timeout =
        std::max(spec.policies.kill_timeout, std::optional{plan.kill_delay + plan.kill_timeout});
    group.outline.tasks.push_back(std::move(task.outline));
    group.allocation.payload.tasks.push_back(std::move(task.task));
  }
  check_group(fields);
  return group;
}

void check_kind(Fields& job) {
  if (job.find("Periodic") != nullptr) {
    job.refuse("Periodic", "periodic jobs are not supported; submit from cron or a systemd timer");
  }
  const auto type = job.text("Type");
  if (type.empty()) {
    job.refuse("Type",
               "a job without a type is a service job, which is not supported; set the "
               "type to batch");
  }
  if (lower(trim(type)) != "batch") {
    job.refuse("Type", in_quotes(type) + " jobs are not supported, only batch jobs");
  }
  job.settled()["Type"] = "batch";
  job.refuse_any("Multiregion", "multiregion jobs are not supported");
  job.warn_of_any("AllAtOnce", "has no effect: each allocation starts when there is room for it");
  job.pass_over({"ConsulNamespace", "ConsulToken", "CreateIndex", "DispatchIdempotencyToken",
                 "JobModifyIndex", "Migrate", "ModifyIndex", "NomadTokenID", "Stable", "Status",
                 "StatusDescription", "Stop", "SubmitTime", "UI", "Update", "VaultNamespace",
                 "VaultToken", "Version", "VersionTag"});
  // Nomad's own CLI has already given it to each group.
  job.pass_over({"Reschedule"});
}

void read_names(Fields& fields, const Setting& setting, Definition& job) {
  job.id = fields.text("ID");
  job.name = fields.text("Name", job.id);
  if (job.id.empty()) fields.refuse("ID", "a job needs an ID");
  if (job.id.size() > longest_id || contains(job.id, ' ') || printable(job.id) != job.id) {
    fields.refuse(
        "ID", "an ID has no blanks or control codes, and at most " + counted(longest_id, "byte"));
  }
  job.space = fields.text("Namespace", setting.space);
  if (!is_plain_name(job.space) || job.space.size() > longest_id) {
    fields.refuse("Namespace", in_quotes(job.space) + " cannot name a namespace");
  }
  job.region = fields.text("Region", std::string{region});
  job.pool = fields.text("NodePool", "default");
  job.priority = static_cast<int32_t>(fields.number("Priority", usual_priority, 0, 100));
  if (job.priority == 0) fields.settled()["Priority"] = job.priority = usual_priority;
  job.datacenters = fields.texts("Datacenters", {"*"});
}

/// Gives the payload of a job that has been dispatched.
std::optional<std::string> read_parameters(Fields& fields, Definition& job) {
  if (fields.find("ParameterizedJob") != nullptr) {
    auto rule = fields.object("ParameterizedJob");
    job.parameters =
        Parameters{enum_named<PayloadRule>(
                       rule.choice("Payload", {"optional", "required", "forbidden"}, "optional"))
                       .value(),
                   rule.texts("MetaRequired"), rule.texts("MetaOptional")};
    rule.warn_of_unread();
  }
  if (fields.flag("Dispatched")) job.parameters.reset();
  if (!fields.says_anything("Payload")) return std::nullopt;
  auto payload = from_base64(fields.text("Payload"));
  if (!payload) fields.refuse("Payload", "expected base64");
  return payload;
}

Fields job_in(Document& document, Json& settled) {
  Fields outer{document, &document.root(), "", settled};
  const auto* inner = outer.find("Job");
  if (inner != nullptr) return {document, inner, "Job", settled};
  if (outer.find("TaskGroups") == nullptr && outer.find("ID") == nullptr) {
    outer.refuse("", "Job must be specified: expected a Nomad job, with an ID and TaskGroups");
  }
  return outer;
}

}  // namespace

api::Submit Group::allocations(uint32_t first) const {
  auto all = allocation;
  if (outline.count > 1) all.spec.array = ArraySpec{{{first, outline.count - 1, 1}}};
  return all;
}

Definition read_definition(Document& document, const Setting& setting) {
  Json settled;
  auto fields = job_in(document, settled);
  Definition job;
  check_kind(fields);
  read_names(fields, setting, job);

  Family family{job,
                {.setting = &setting,
                 .variables{{"NOMAD_JOB_ID", job.id},
                            {"NOMAD_JOB_NAME", job.name},
                            {"NOMAD_NAMESPACE", job.space},
                            {"NOMAD_REGION", std::string{region}}},
                 .meta = fields.table("Meta"),
                 .payload = read_parameters(fields, job)}};
  if (const auto parent = fields.text("ParentID"); !parent.empty()) {
    family.inherited.variables["NOMAD_JOB_PARENT_ID"] = parent;
  }
  if (std::ranges::count(job.datacenters, "*") == 0) {
    const bool has_stars = contains(join(job.datacenters, ""), '*');
    family.siting.constraints.push_back(
        {"datacenter", job.datacenters, false, has_stars ? Relation::glob : Relation::equals});
  }
  family.siting.read_constraints(fields, job.space + '/' + job.id);
  family.siting.read_affinities(fields);
  family.siting.read_spreads(fields);

  auto groups = fields.list("TaskGroups");
  if (groups.empty() || groups.size() > most_groups) {
    fields.refuse("TaskGroups", "a job needs from 1 to " + counted(most_groups, "task group"));
  }
  std::set<std::string> names;
  for (auto& group : groups) {
    auto& read = job.groups.emplace_back(read_group(group, family));
    if (!names.insert(read.outline.name).second)
      group.refuse("Name", "another group has this name");
    if (groups.size() > 1) read.allocation.spec.name += '.' + read.outline.name;
  }
  fields.warn_of_unread();
  job.source = settled.dump();
  job.warnings = document.warnings.take();
  return job;
}

}  // namespace troupe::config::nomad
