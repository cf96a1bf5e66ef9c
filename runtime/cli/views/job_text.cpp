#include "runtime/cli/views/job_text.hpp"

#include "config/host_list.hpp"
#include "config/job/layout.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/job_view.hpp"
#include "runtime/cli/views/shell.hpp"

namespace troupe::cli {
namespace {

constexpr size_t name_columns = 28;
constexpr size_t node_columns = 20;

/// Like "3 running, 7 succeeded".
std::string tally_text(const ArrayTally& tally) {
  std::vector<std::string> parts;
  for (const auto state : names_of<JobState>) {
    const auto found = tally.by_state.find(state);
    if (found == tally.by_state.end() || found->second == 0) continue;
    parts.push_back(std::to_string(found->second) + ' ' + found->first);
  }
  return join(parts, ", ");
}

uint64_t ended_elements(const ArrayTally& tally) {
  uint64_t ended = 0;
  for (const auto& [name, count] : tally.by_state) {
    if (is_final(enum_named<JobState>(name).value_or(JobState::pending))) ended += count;
  }
  return ended;
}

/// How long it has run, or else how long it has been in its state.
std::string time_text(const JobLine& job, Instant now) {
  if (!is_final(job.state)) return to_text(elapsed(job.started_at.value_or(job.since), now));
  return job.started_at ? to_text(elapsed(*job.started_at, job.since)) : "-";
}

std::string remark_on(const JobLine& job) {
  const std::string reason{job.reason ? name_of(*job.reason) : ""};
  const auto more = job.tally ? tally_text(*job.tally) : job.failure;
  return reason.empty() || more.empty() ? reason + more : reason + "; " + more;
}

std::string usage_text(const UsageView& usage) {
  if (usage.cpu_seconds == Duration::zero() && usage.peak_memory_bytes == 0) return "";
  return to_text(usage.cpu_seconds) + " of CPU time, " + size_text(usage.peak_memory_bytes) +
         " of memory at the peak";
}

std::string state_text(JobState state, std::optional<int> exit_code) {
  const std::string name{name_of(state)};
  return exit_code ? name + ", exit code " + std::to_string(*exit_code) : name;
}

/// Like "  GPUs 0,2 on n1", a line for each node.
std::string gpu_lines(const AttemptView& attempt) {
  std::string text;
  for (const auto& [node, indices] : attempt.gpus) {
    std::vector<std::string> numbers;
    for (const auto index : indices) numbers.push_back(std::to_string(index));
    text += (indices.size() == 1 ? "  GPU " : "  GPUs ") + join(numbers, ",") + " on " +
            printable(node) + '\n';
  }
  return text;
}

std::string step_lines(const AttemptView& attempt, Instant now) {
  Table steps{{"STEP", "NAME", "STATE", "TIME", "TASKS", "NODES", "DETAIL"}};
  for (const auto& step : attempt.steps) {
    const auto if_started = [&](const std::string& text) { return step.started_at ? text : "-"; };
    steps.add(
        {std::to_string(step.number), shortened(printable(step.name), name_columns),
         std::string{name_of(step.state)},
         if_started(to_text(elapsed(step.started_at.value_or(now), step.ended_at.value_or(now)))),
         if_started(std::to_string(step.tasks)),
         if_started(shortened(printable(config::compress_host_list(step.nodes)), node_columns)),
         step.state == JobState::succeeded ? "" : step.detail});
  }
  auto text = attempt.steps.empty() ? "" : '\n' + steps.text(2);
  if (const auto dropped = attempt.step_count - attempt.steps.size(); dropped > 0) {
    text += "  `troupe events` has " + counted(dropped, "more step") + '\n';
  }
  return text;
}

std::string attempt_text(const AttemptView& attempt, Instant now) {
  auto heading = "Attempt " + std::to_string(attempt.number) + " on " +
                 config::compress_host_list(attempt.nodes) + ": " +
                 state_text(attempt.state, attempt.exit_code);
  if (!attempt.detail.empty()) heading += " (" + attempt.detail + ')';
  Table stages;
  for (const auto& stage : attempt.stages) {
    stages.add({std::string{name_of(stage.stage)}, local_text(stage.at), to_text(stage.seconds)});
  }
  return '\n' + printable(heading) + '\n' + gpu_lines(attempt) + stages.text(2) +
         step_lines(attempt, now);
}

std::string licenses_text(const JobSummary& job) {
  std::vector<std::string> entries;
  entries.reserve(job.licenses.size());
  for (const auto& [name, count] : job.licenses) {
    entries.push_back(name + ':' + std::to_string(count));
  }
  return join(entries, ",");
}

void add_request(Table& facts, const JobDetails& job, const JobSpec& spec) {
  auto words = job.command;
  if (job.script) words.insert(words.begin(), *job.script);
  facts.add_fact("Command", shell_words(words));
  facts.add_fact("Folder", job.folder);
  facts.add_fact("Output", job.output.value_or(""));
  if (job.error != job.output) facts.add_fact("Errors", job.error.value_or(""));
  facts.add_fact("Asks for", to_text(config::total_of(spec.demand)));
  if (job.time_limit_s) facts.add_fact("Time limit", to_text(*job.time_limit_s));
  if (job.priority != 0) facts.add_fact("Priority", std::to_string(job.priority));
  if (job.retries != 0) facts.add_fact("Retries", std::to_string(job.retries));
  facts.add_fact("Dependency", job.dependency.value_or(""));
  facts.add_fact("Partition", spec.policies.partition);
  facts.add_fact("Account", spec.policies.account);
  facts.add_fact("QOS", spec.policies.qos);
  facts.add_fact("Reservation", spec.policies.reservation);
  facts.add_fact("Licences", licenses_text(job));
}

}  // namespace

Table job_table() { return Table{{"ID", "NAME", "USER", "STATE", "TIME", "NODES", "REASON"}}; }

std::vector<std::string> job_row(const JobLine& job, Instant now) {
  return {to_text(job.ref),
          shortened(printable(job.name), name_columns),
          job.user,
          std::string{name_of(job.state)},
          time_text(job, now),
          job.nodes.empty()
              ? "-"
              : shortened(printable(config::compress_host_list(job.nodes)), node_columns),
          remark_on(job)};
}

std::string job_page(const api::JobView& view, Instant now) {
  const auto job = details_of(view, now);
  Table facts;
  facts.add_fact("Job", job.id);
  facts.add_fact("Name", job.name);
  facts.add_fact("User", job.user);
  facts.add_fact("State", state_text(job.state, job.exit_code));
  if (job.reason) facts.add_fact("Reason", std::string{name_of(*job.reason)});
  facts.add_fact("Detail", job.detail);
  if (view.job.spec.array) facts.add_fact("Array", to_text(*view.job.spec.array));
  if (view.tally) facts.add_fact("Elements", tally_text(*view.tally));
  add_request(facts, job, view.job.spec);
  facts.add_fact("Submitted", local_text(job.submitted_at, now));
  if (view.job.not_before) facts.add_fact("Not before", local_text(*view.job.not_before, now));
  if (job.started_at) facts.add_fact("Started", local_text(*job.started_at, now));
  if (job.ended_at) facts.add_fact("Ended", local_text(*job.ended_at, now));
  facts.add_fact("Used", usage_text(job.usage));
  auto page = facts.text();
  for (const auto& attempt : job.attempts) page += attempt_text(attempt, now);
  return page;
}

std::string job_sentence(const api::JobView& view) {
  std::string verb;
  switch (view.job.state) {
    case JobState::succeeded: verb = "succeeded"; break;
    case JobState::failed: verb = "failed"; break;
    case JobState::cancelled: verb = "was cancelled"; break;
    case JobState::timed_out: verb = "timed out"; break;
    case JobState::out_of_memory: verb = "ran out of memory"; break;
    case JobState::lost: verb = "was lost"; break;
    case JobState::launch_failed: verb = "could not be launched"; break;
    default: verb = "is " + std::string{name_of(view.job.state)};
  }
  const auto detail = detail_of(view);
  return "job " + to_text(view.job.ref()) + ' ' + verb + (detail.empty() ? "" : ": " + detail);
}

std::string job_progress(const api::JobView& view, Instant now) {
  const auto& job = view.job;
  if (view.tally && job.spec.array && job.state != JobState::pending) {
    return "job " + to_text(job.ref()) + ": " + std::to_string(ended_elements(*view.tally)) +
           " of " + std::to_string(job.spec.array->size()) + " ended (" + tally_text(*view.tally) +
           ')';
  }
  if (job.state != JobState::running) return job_sentence(view);
  return "job " + to_text(job.ref()) + " has run for " +
         to_text(std::chrono::floor<std::chrono::seconds>(elapsed(job.since, now)));
}

}  // namespace troupe::cli
