#include "config/nomad/attributes.hpp"
#include "runtime/nomad/api/views.hpp"

namespace troupe::nomad {
namespace {

/// Allocations by group, then by Nomad's name for their state.
using Counts = std::map<std::string, std::map<std::string, uint64_t>>;

const char* column_for(std::string_view client_status) {
  if (client_status == "pending") return "Starting";
  if (client_status == "running") return "Running";
  if (client_status == "complete") return "Complete";
  return client_status == "lost" ? "Lost" : "Failed";
}

const char* column_for(JobState state) {
  switch (state) {
    case JobState::pending: return "Queued";
    case JobState::starting: return "Starting";
    case JobState::running:
    case JobState::stopping: return "Running";
    case JobState::succeeded:
    case JobState::cancelled: return "Complete";
    case JobState::lost: return "Lost";
    default: return "Failed";
  }
}

void count_part(Counts& counts, const Part& part, const api::JobView& view, bool with_allocations) {
  auto& own = counts[part.group];
  const auto& job = view.job;
  for (const auto& attempt : job.attempts) {
    if (with_allocations) ++own[column_for(client_status(job, attempt))];
  }
  if (!job.array && job.state == JobState::pending) ++own["Queued"];
  if (!job.array || !view.tally) return;
  for (const auto& [name, count] : view.tally->by_state) {
    const auto state = enum_named<JobState>(name).value_or(JobState::failed);
    // Those that were cancelled in the queue never were allocations.
    const auto unplaced = state == JobState::cancelled ? job.array->withdrawn.size() : 0;
    if (with_allocations || state == JobState::pending) {
      own[column_for(state)] += count - std::min(count, unplaced);
    }
  }
}

Counts count_parts(const Registered& job, bool with_allocations) {
  Counts counts;
  for (const auto& part : job.record.parts) {
    if (const auto* view = job.job_of(part)) count_part(counts, part, *view, with_allocations);
  }
  return counts;
}

Json summary_from(const Registered& job, Counts counts) {
  for (const auto& group : job.record.groups) counts[group.name];
  for (auto& [group, own] : counts) {
    for (const auto* column :
         {"Queued", "Starting", "Running", "Complete", "Failed", "Lost", "Unknown"}) {
      own[column];
    }
  }
  return {{"JobID", job.id()},
          {"Namespace", job.space()},
          {"Summary", counts},
          {"Children", {{"Pending", 0}, {"Running", 0}, {"Dead", 0}}},
          {"CreateIndex", job.registration.number},
          {"ModifyIndex", job.registration.index}};
}

/// What a job and its stub have in common.
Json heading_of(const Registered& job, const Version& version) {
  return {{"ID", job.id()},
          {"Namespace", job.space()},
          {"ParentID", job.record.parent},
          {"Type", "batch"},
          {"Stop", version.is_stopped},
          {"Status", status_of(job)},
          {"StatusDescription", ""},
          {"SubmitTime", nanoseconds(version.at)},
          {"CreateIndex", job.registration.number},
          {"ModifyIndex", job.registration.index},
          {"JobModifyIndex", version.index}};
}

}  // namespace

Json outline_of(const Registered& job) {
  const auto& record = job.record;
  Json outline{{"Name", record.name},
               {"Priority", record.priority},
               {"Datacenters", record.datacenters},
               {"NodePool", record.pool},
               {"Dispatched", !record.parent.empty()},
               {"TaskGroups", Json::array()}};
  if (record.is_parameterized) outline["ParameterizedJob"] = Json::object();
  for (const auto& group : record.groups) {
    auto tasks = Json::array();
    for (const auto& [name, driver, mhz, memory_mib] : group.tasks) {
      tasks.push_back({{"Name", name},
                       {"Driver", driver},
                       {"Resources", {{"CPU", mhz}, {"MemoryMB", memory_mib}}}});
    }
    outline["TaskGroups"].push_back({{"Name", group.name},
                                     {"Count", group.count},
                                     {"EphemeralDisk", {{"SizeMB", group.disk_mib}}},
                                     {"Tasks", std::move(tasks)}});
  }
  return outline;
}

Json source_of(const Gateway& gateway, const Registered& job, const Version& version) {
  const auto source = gateway.call_unless({RefusalKind::forbidden, RefusalKind::not_found},
                                          api::ReadSource{job.registration.name, version.source});
  return source ? config::nomad::Document{source->bytes, ""}.root() : outline_of(job);
}

Json job_view(const Registered& job, const Version& version, Json source) {
  source.update(heading_of(job, version));
  source.update({{"Region", config::nomad::region},
                 {"Version", version.number},
                 {"Stable", false},
                 {"AllAtOnce", false},
                 {"Periodic", nullptr}});
  source.emplace("ParameterizedJob", nullptr);
  return source;
}

std::string_view status_of(const Registered& job) {
  if (job.version().is_stopped) return "dead";
  if (job.record.is_parameterized) return "running";
  std::string_view status = "dead";
  for (const auto& entry : job.jobs) {
    const auto& view = entry.second;
    const auto is_live = [&](JobState state) { return view.tally && view.tally->count(state) > 0; };
    if (view.job.live_attempt() != nullptr || is_live(JobState::starting) ||
        is_live(JobState::running) || is_live(JobState::stopping)) {
      return "running";
    }
    if (!view.job.outcome) status = "pending";
  }
  return status;
}

Json job_stub(const Registered& job) {
  auto stub = heading_of(job, job.version());
  stub.update({{"Name", job.record.name},
               {"Priority", job.record.priority},
               {"Datacenters", job.record.datacenters},
               {"NodePool", job.record.pool},
               {"Periodic", false},
               {"ParameterizedJob", job.record.is_parameterized},
               {"JobSummary", summary_from(job, count_parts(job, true))}});
  return stub;
}

Json job_summary(const Gateway& gateway, const Registered& job) {
  auto counts = count_parts(job, false);
  for (const auto& allocation : allocations_of(gateway, job)) {
    ++counts[allocation.part.group]
            [column_for(client_status(*allocation.job, allocation.attempt()))];
  }
  auto summary = summary_from(job, std::move(counts));
  if (!job.record.is_parameterized) return summary;
  std::map<std::string_view, uint64_t> children;
  each_registered(gateway, job.registration.name + "/dispatch-", "", [&](auto& page) {
    add_jobs(gateway, page);
    for (const auto& child : page) children[status_of(child)] += child.is_purged() ? 0 : 1;
    return true;
  });
  summary["Children"] = {{"Pending", children["pending"]},
                         {"Running", children["running"]},
                         {"Dead", children["dead"]}};
  return summary;
}

}  // namespace troupe::nomad
