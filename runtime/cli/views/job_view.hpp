#pragma once

// A job as users see it. These field names are public: scripts rely on them.

#include "protocol/records/api.hpp"

namespace troupe::cli {

struct UsageView {
  Duration cpu_seconds{};
  uint64_t peak_memory_bytes = 0;
  TROUPE_RECORD(UsageView, cpu_seconds, peak_memory_bytes)
};

struct StageView {
  Stage stage = Stage::queued;
  Instant at;
  Duration seconds{};  ///< So far, if it is still going on.
  TROUPE_RECORD(StageView, stage, at, seconds)
};

struct JobStepView {
  uint32_t number = 0;  ///< From 0.
  std::string name;
  JobState state = JobState::pending;
  std::optional<int> exit_code;
  std::string detail;
  std::vector<std::string> nodes;
  uint32_t tasks = 0;
  std::optional<Instant> started_at;
  std::optional<Instant> ended_at;
  UsageView usage;
  TROUPE_RECORD(JobStepView, number, name, state, exit_code, detail, nodes, tasks, started_at,
                ended_at, usage)
};

struct AttemptView {
  uint32_t number = 0;
  std::vector<std::string> nodes;
  JobState state = JobState::starting;
  std::optional<int> exit_code;
  std::optional<int> exit_status;
  std::optional<int> signal;
  std::string detail;
  std::optional<int32_t> pid;
  std::optional<Instant> started_at;
  std::optional<Instant> ended_at;
  UsageView usage;
  std::vector<StageView> stages;
  std::map<std::string, std::vector<uint32_t>> gpus;  ///< Their indices, by node.
  std::vector<JobStepView> steps;  ///< The unfinished ones, and the latest to end.
  uint32_t step_count = 0;
  TROUPE_RECORD(AttemptView, number, nodes, state, exit_code, exit_status, signal, detail, pid,
                started_at, ended_at, usage, stages, gpus, steps, step_count)
};

/// An entry of `troupe jobs`.
struct JobSummary {
  std::string id;
  std::string name;
  std::string user;
  JobState state = JobState::pending;
  std::optional<int> exit_code;
  std::optional<WaitReason> reason;
  std::string detail;
  std::vector<std::string> nodes;  ///< Of its present attempt, or of the last if it has ended.
  double cpus = 0;
  int64_t memory_bytes = 0;
  std::optional<std::string> partition;
  std::optional<std::string> account;
  std::optional<std::string> qos;
  std::optional<std::string> reservation;
  std::map<std::string, int64_t, std::less<>> licenses;
  int32_t priority = 0;
  std::optional<Duration> time_limit_s;
  std::optional<std::string> dependency;
  Instant submitted_at;
  std::optional<Instant> started_at;
  std::optional<Instant> ended_at;
  std::string folder;
  std::optional<std::string> output;  ///< A pattern until the job has started.
  std::optional<std::string> error;
  UsageView usage;
  std::optional<std::map<std::string, uint64_t>> array;
  TROUPE_RECORD(JobSummary, id, name, user, state, exit_code, reason, detail, nodes, cpus,
                memory_bytes, partition, account, qos, reservation, licenses, priority,
                time_limit_s, dependency, submitted_at, started_at, ended_at, folder, output, error,
                usage, array)
};

/// What `troupe show` adds.
struct JobDetails : JobSummary {
  std::optional<std::string> script;
  std::vector<std::string> command;
  uint32_t retries = 0;
  std::vector<AttemptView> attempts;
  TROUPE_RECORD(JobDetails, id, name, user, state, exit_code, reason, detail, nodes, cpus,
                memory_bytes, partition, account, qos, reservation, licenses, priority,
                time_limit_s, dependency, submitted_at, started_at, ended_at, folder, output, error,
                usage, array, script, command, retries, attempts)
};

JobSummary summary_of(const api::JobView& view);
JobDetails details_of(const api::JobView& view, Instant now);

/// Why a job ended as it did, or what it is doing.
std::string detail_of(const api::JobView& view);

}  // namespace troupe::cli
