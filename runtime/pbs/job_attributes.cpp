#include "runtime/pbs/job_attributes.hpp"

#include <csignal>

#include "config/job/layout.hpp"
#include "config/pbs/attributes.hpp"
#include "config/pbs/paths.hpp"
#include "config/pbs/values.hpp"
#include "config/scan.hpp"
#include "protocol/records/json.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/partitions.hpp"
#include "runtime/cli/views/clock.hpp"

namespace troupe::pbs {
namespace {

namespace attribute = config::pbs::attribute;
using config::pbs::bytes_text;
using config::pbs::job_id_text;
using config::pbs::label_of;
using config::pbs::walltime_text;

/// The attempt that the job's state is about, or null.
const Attempt* shown_attempt(const Job& job) {
  return job.attempts.empty() || job.state == JobState::pending ? nullptr : &job.attempts.back();
}

int64_t whole_cpus(const Resources& resources) {
  return config::divided_up(resources.millicpus, millis_per_cpu);
}

std::string_view label_or(const Job& job, std::string_view name, std::string_view otherwise) {
  const auto value = label_of(job.spec, name);
  return value.empty() ? otherwise : value;
}

std::string submit_host(const Job& job) {
  return std::string{label_or(job, labels::submit_host, "localhost")};
}

/// Never 0 for a job that did not succeed. PSI/J takes only 265 to mean that one was deleted.
int exit_status(const Outcome& outcome) {
  constexpr int signal_base = 256;
  switch (outcome.state) {
    case JobState::cancelled: return signal_base + SIGKILL;
    case JobState::timed_out: return -29;
    case JobState::out_of_memory: return -27;
    case JobState::lost: return -14;
    case JobState::launch_failed: return -1;
    default: return outcome.signal ? signal_base + *outcome.signal : exit_code(outcome);
  }
}

/// Like "ncpus=2:mem=1gb".
std::string resources_text(const Resources& resources) {
  auto text = "ncpus=" + std::to_string(whole_cpus(resources));
  if (resources.memory_bytes > 0) text.append(":mem=").append(bytes_text(resources.memory_bytes));
  if (const auto gpus = resources.count_of(gpu))
    text.append(":ngpus=").append(std::to_string(gpus));
  return text;
}

std::string select_text(const Demand& demand) {
  std::vector<std::string> terms;
  for (const auto& chunk : demand.chunks) {
    auto each = chunk.each;
    if (demand.arrangement == Arrangement::scatter || chunk.count == 1) each += demand.per_node;
    auto& term = terms.emplace_back(std::to_string(chunk.count) + ':' + resources_text(each));
    if (chunk.tasks_each > 1) term.append(":mpiprocs=").append(std::to_string(chunk.tasks_each));
  }
  return join(terms, "+");
}

/// What was given, but the totals and the time as they are now.
void add_resource_list(Item& item, const JobSpec& spec) {
  const auto& demand = spec.demand;
  const auto total = config::total_of(demand);
  int64_t pieces = 0;
  for (const auto& chunk : demand.chunks) pieces += chunk.count;
  std::map<std::string, std::string> list{
      {"select", select_text(demand)},
      {"place", std::string{name_of(demand.arrangement)} + (demand.exclusive ? ":excl" : "")}};
  for (const auto& [label, value] : spec.labels) {
    std::string_view name = label;
    if (config::skip(name, attribute::resource_prefix) && !name.empty())
      list[std::string{name}] = value;
  }
  list["mem"] = total.memory_bytes > 0 ? bytes_text(total.memory_bytes) : "";
  list["ncpus"] = std::to_string(whole_cpus(total));
  list["ngpus"] = total.count_of(gpu) > 0 ? std::to_string(total.count_of(gpu)) : "";
  list["nodect"] = std::to_string(pieces);
  list["walltime"] = spec.policies.time_limit ? walltime_text(*spec.policies.time_limit) : "";
  for (const auto& [name, value] : list) {
    const auto number = parse_number<int64_t>(value);
    number ? item.add("Resource_List." + name, *number) : item.add("Resource_List." + name, value);
  }
}

void add_resources_used(Item& item, const Job& job, const Attempt& attempt) {
  int64_t cpus = 0;
  for (const auto& share : attempt.shares) cpus += whole_cpus(share.resources);
  item.add("resources_used.cput", walltime_text(attempt.usage.cpu));
  item.add("resources_used.mem", std::to_string(attempt.usage.peak_memory_bytes / 1024) + "kb");
  item.add("resources_used.ncpus", cpus);
  item.add("resources_used.walltime", walltime_text(walltime_used(job)));
}

void add_whereabouts(Item& item, const Attempt& attempt) {
  std::vector<std::string> hosts;
  std::vector<std::string> vnodes;
  for (const auto& share : attempt.shares) {
    const auto cpus = whole_cpus(share.resources);
    hosts.push_back(share.node + "/0" + (cpus > 1 ? '*' + std::to_string(cpus) : ""));
    vnodes.push_back('(' + share.node + ':' + resources_text(share.resources) + ')');
  }
  item.add("exec_host", join(hosts, "+"));
  item.add("exec_vnode", join(vnodes, "+"));
  if (!attempt.steps.empty()) item.add("session_id", attempt.steps.front().pid);
}

/// An array's keeps the place of the index.
std::string planned_path(const Job& job, std::string_view pattern) {
  const auto& spec = job.spec;
  constexpr uint32_t placeholder = limits::array_index + 1;
  const config::PathFacts facts{.job = job.id,
                                .ref = job.array ? JobRef{job.id, placeholder} : job.ref(),
                                .name = spec.name,
                                .user = job.owner.name,
                                .node = "%N"};
  auto path = config::pbs::filled_in_path(pattern, facts);
  const auto digits = std::to_string(placeholder);
  for (auto at = path.find(digits); job.array && at != std::string::npos;
       at = path.find(digits, at)) {
    path.replace(at, digits.size(), "^array_index^");
  }
  return config::pbs::within(spec.streams.folder, path);
}

/// `opened` is where the node has put the stream, once it has.
std::string path_text(const Job& job, std::string_view pattern, std::string Step::*opened) {
  const auto* attempt = shown_attempt(job);
  std::string path;
  if (attempt != nullptr && !attempt->steps.empty()) {
    path = attempt->steps.front().*opened;
  } else if (!pattern.empty()) {
    path = planned_path(job, pattern);
  }
  return path.empty() ? "" : submit_host(job) + ':' + path;
}

void add_streams(Item& item, const Job& job) {
  const auto& streams = job.spec.streams;
  const bool is_joined = streams.error.empty();
  item.add("Error_Path",
           path_text(job, is_joined ? streams.output : streams.error, &Step::error_path));
  item.add("Output_Path", path_text(job, streams.output, &Step::output_path));
  item.add("Join_Path", label_or(job, attribute::join, is_joined ? "oe" : "n"));
  item.add("Keep_Files", label_or(job, attribute::keep, "n"));
}

std::string depend_text(const Dependencies& dependencies) {
  std::vector<std::string> terms;
  for (const auto& term : dependencies.terms) {
    auto& text = terms.emplace_back(name_of(term.kind));
    if (term.kind != DependencyKind::singleton) text.append(1, ':').append(job_id_text(term.job));
  }
  return join(terms, dependencies.any ? "?" : ",");
}

/// The job's own variables are private to it, so only what its record tells is shown.
void add_variable_list(Item& item, const Job& job) {
  const std::map<std::string, std::string> variables{
      {"PBS_O_HOST", submit_host(job)},
      {"PBS_O_LOGNAME", job.owner.name},
      {"PBS_O_QUEUE", cli::shown_partition(job.spec.policies)},
      {"PBS_O_WORKDIR",
       std::string{label_or(job, labels::submit_folder, job.spec.streams.folder)}}};
  std::vector<std::string> entries;
  std::vector<std::string> members;
  for (const auto& [name, value] : variables) {
    entries.push_back(std::string{name}.append(1, '=').append(value));
    members.push_back(to_json(name).append(1, ':').append(to_json(value)));
  }
  item.attributes.push_back({"Variable_List", join(entries, ","), '{' + join(members, ",") + '}'});
}

std::string comment_of(const FoundJob& found) {
  const auto& job = found.job();
  const auto& detail = job.outcome ? job.outcome->detail : found.view.wait.detail;
  std::string lead = job.outcome ? "Job " + std::string{name_of(job.state)} : "Job running";
  if (config::contains("QHW", found.state)) lead = "Not Running";
  return detail.empty() ? lead : lead + ": " + detail;
}

std::string remaining_indices(const Job& array) {
  ArraySpec remaining;
  JobId first = array.id + 1;
  for (const auto& range : array.spec.array->ranges) {
    const JobId end = first + range.size();
    const auto index = [&](JobId id) {
      return range.first + static_cast<uint32_t>(id - first) * range.step;
    };
    for (const auto& run : intersection(array.array->unstarted, {{{first, end}}}).runs) {
      remaining.ranges.push_back({index(run.begin), index(run.end - 1), range.step});
    }
    first = end;
  }
  return remaining.ranges.empty() ? "-" : to_text(remaining);
}

void add_array(Item& item, const api::JobView& view) {
  const auto& indices = *view.job.spec.array;
  const auto tally = view.tally.value_or(ArrayTally{});
  const uint64_t queued = tally.count(JobState::pending);
  const uint64_t running = tally.count(JobState::starting) + tally.count(JobState::running);
  const uint64_t exiting = tally.count(JobState::stopping);
  item.add("array", "True");
  item.add("array_state_count",
           "Queued:" + std::to_string(queued) + " Running:" + std::to_string(running) +
               " Exiting:" + std::to_string(exiting) +
               " Expired:" + std::to_string(indices.size() - queued - running - exiting));
  item.add("array_indices_submitted", to_text(ArraySpec{indices.ranges}));
  item.add("array_indices_remaining", remaining_indices(view.job));
  if (indices.max_running) item.add("max_run_subjobs", *indices.max_running);
}

void add_times(Item& item, const api::JobView& view) {
  const auto& job = view.job;
  item.add("ctime", job.submitted_at);
  item.add("qtime", job.submitted_at);
  item.add("mtime", job.since);
  item.add("Execution_Time", job.spec.policies.begin);
  item.add("estimated.start_time", view.wait.expected_start);
  item.add("stime", start_time(job));
  if (job.outcome) item.add("obittime", job.since);
}

}  // namespace

Item job_item(const FoundJob& found) {
  const auto& job = found.job();
  const auto& policies = job.spec.policies;
  const auto* attempt = shown_attempt(job);
  const auto holds = std::string{job.held ? "u" : ""} + (job.awaits_dependencies ? "s" : "");
  Item item{found.id()};
  item.add("Job_Name", job.spec.name);
  item.add("Job_Owner", job.owner.name + '@' + submit_host(job));
  if (attempt != nullptr) add_resources_used(item, job, *attempt);
  item.add("job_state", std::string{found.state});
  item.add("queue", cli::shown_partition(policies));
  item.add("server", config::pbs::server_name);
  item.add("Account_Name", policies.account);
  item.add("depend", depend_text(policies.dependencies));
  if (attempt != nullptr) add_whereabouts(item, *attempt);
  item.add("Hold_Types", holds.empty() || job.outcome ? "n" : holds);
  add_streams(item, job);
  item.add("Mail_Points", "n");
  item.add("Priority", policies.priority);
  item.add("Rerunable", policies.requeue ? "True" : "False");
  add_resource_list(item, job.spec);
  add_times(item, found.view);
  item.add("jobdir", job.spec.streams.folder);
  for (const auto name : {attribute::block, attribute::interactive, attribute::sandbox,
                          attribute::shell, attribute::umask}) {
    item.add(std::string{config::cut(name, '.').second}, label_of(job.spec, name));
  }
  add_variable_list(item, job);
  item.add("comment", comment_of(found));
  item.add("warning", label_of(job.spec, attribute::warnings));
  if (!job.attempts.empty()) item.add("run_count", std::ssize(job.attempts));
  if (job.outcome) item.add("Exit_status", exit_status(*job.outcome));
  if (job.array) add_array(item, found.view);
  if (job.element) {
    item.add("array_id", job_id_text({job.element->array}, true));
    item.add("array_index", job.element->index);
  }
  item.add("project", label_or(job, attribute::project, "_pbs_project_default"));
  return item;
}

std::optional<Instant> start_time(const Job& job) {
  const auto* attempt = shown_attempt(job);
  if (attempt == nullptr) return std::nullopt;
  const auto running = attempt->began(Stage::running);
  return running ? running : attempt->began(Stage::dispatch);
}

Duration walltime_used(const Job& job) {
  const auto start = start_time(job);
  return start ? cli::elapsed(*start, job.attempts.back().ended_at.value_or(wall_clock()))
               : Duration{};
}

}  // namespace troupe::pbs
