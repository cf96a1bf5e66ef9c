#include "runtime/cli/views/job_view.hpp"

#include "config/job/layout.hpp"
#include "protocol/records/labels.hpp"
#include "runtime/cli/views/clock.hpp"

namespace troupe::cli {
namespace {

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional{text};
}

UsageView view_of(const Usage& usage) { return {usage.cpu, usage.peak_memory_bytes}; }

Usage usage_of(const api::JobView& view) {
  if (view.tally) return view.tally->usage;
  Usage sum;
  for (const auto& attempt : view.job.attempts) sum += attempt.usage;
  return sum;
}

std::vector<std::string> nodes_of(const std::vector<Share>& shares) {
  std::vector<std::string> names;
  names.reserve(shares.size());
  for (const auto& share : shares) names.push_back(share.node);
  return names;
}

std::map<std::string, uint64_t> element_counts(const ArraySpec& array, const ArrayTally& tally) {
  std::map<std::string, uint64_t> counts{{"total", array.size()}};
  for (const auto state : names_of<JobState>) counts.emplace(state, 0);
  for (const auto& [state, count] : tally.by_state) counts[state] = count;
  return counts;
}

std::vector<StageView> stages_of(const Attempt& attempt, Instant now) {
  std::vector<StageView> stages;
  stages.reserve(attempt.stages.size());
  for (const auto& start : attempt.stages) {
    if (!stages.empty()) stages.back().seconds = elapsed(stages.back().at, start.at);
    stages.push_back({start.stage, start.at, elapsed(start.at, attempt.ended_at.value_or(now))});
  }
  return stages;
}

JobStepView view_of(const JobStep& step) {
  JobStepView view{.number = shown_number(step.number),
                   .name = step.request.name,
                   .nodes = nodes_of(step.shares),
                   .started_at = step.started_at,
                   .ended_at = step.ended_at,
                   .usage = view_of(step.usage)};
  for (const auto& share : step.shares) view.tasks += share.tasks;
  if (step.outcome) {
    view.state = step.outcome->state;
    view.exit_code = exit_code(*step.outcome);
    view.detail = step.outcome->detail;
  } else if (step.stop) {
    view.state = JobState::stopping;
    view.detail = step.stop->detail;
  } else if (step.started_at) {
    view.state = JobState::running;
  } else {
    view.detail = "it waits for other steps to make room";
  }
  return view;
}

AttemptView view_of(const Attempt& attempt, const api::JobView& of, Instant now) {
  AttemptView view{.number = attempt.number,
                   .nodes = nodes_of(attempt.shares),
                   .state = of.job.state,
                   .detail = detail_of(of),
                   .started_at = attempt.began(Stage::running),
                   .ended_at = attempt.ended_at,
                   .usage = view_of(attempt.usage),
                   .stages = stages_of(attempt, now),
                   .step_count = attempt.last_job_step.value_or(0)};
  for (const auto& step : attempt.job_steps) view.steps.push_back(view_of(step));
  if (!attempt.steps.empty()) view.pid = attempt.steps.front().pid;
  for (const auto& share : attempt.shares) {
    if (!share.gpu_indices.empty()) view.gpus[share.node] = share.gpu_indices;
  }
  if (const auto& outcome = attempt.outcome) {
    view.state = outcome->state;
    view.exit_code = exit_code(*outcome);
    view.exit_status = outcome->exit_status;
    view.signal = outcome->signal;
    view.detail = outcome->detail;
  }
  return view;
}

}  // namespace

std::string detail_of(const api::JobView& view) {
  return view.job.outcome ? view.job.outcome->detail : view.wait.detail;
}

JobSummary summary_of(const api::JobView& view) {
  const auto& job = view.job;
  const auto& policies = job.spec.policies;
  const auto asked = config::total_of(job.spec.demand);
  JobSummary summary{.id = to_text(job.ref()),
                     .name = job.spec.name,
                     .user = job.owner.name,
                     .state = job.state,
                     .reason = view.wait.reason,
                     .detail = detail_of(view),
                     .cpus = static_cast<double>(asked.millicpus) / millis_per_cpu,
                     .memory_bytes = asked.memory_bytes,
                     .partition = unless_empty(policies.partition),
                     .account = unless_empty(policies.account),
                     .qos = unless_empty(policies.qos),
                     .reservation = unless_empty(policies.reservation),
                     .licenses = job.spec.demand.licenses,
                     .priority = policies.priority,
                     .time_limit_s = policies.time_limit,
                     .dependency = unless_empty(to_text(policies.dependencies)),
                     .submitted_at = job.submitted_at,
                     .folder = job.spec.streams.folder,
                     .output = unless_empty(job.spec.streams.output),
                     .error = unless_empty(job.spec.streams.error),
                     .usage = view_of(usage_of(view))};
  if (job.outcome) {
    summary.exit_code = exit_code(*job.outcome);
    summary.ended_at = job.since;
  }
  if (job.spec.array) {
    summary.array = element_counts(*job.spec.array, view.tally.value_or(ArrayTally{}));
  }
  if (!job.attempts.empty() && job.state != JobState::pending) {
    const auto& attempt = job.attempts.back();
    summary.nodes = nodes_of(attempt.shares);
    summary.started_at = attempt.began(Stage::running);
    if (!attempt.steps.empty()) {
      summary.output = unless_empty(attempt.steps.front().output_path);
      summary.error = unless_empty(attempt.steps.front().error_path);
    }
  }
  return summary;
}

JobDetails details_of(const api::JobView& view, Instant now) {
  JobDetails details{summary_of(view)};
  const auto& spec = view.job.spec;
  if (const auto path = spec.labels.find(labels::script_path); path != spec.labels.end()) {
    details.script = path->second;
  }
  if (!view.tasks.empty()) details.command = view.tasks.front().command;
  details.retries = spec.policies.retries;
  for (const auto& attempt : view.job.attempts) {
    details.attempts.push_back(view_of(attempt, view, now));
  }
  return details;
}

}  // namespace troupe::cli
