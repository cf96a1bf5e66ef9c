#pragma once

// What an extension is told and may answer. Start with extension.hpp.

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace troupe::ext {

using Duration = std::chrono::microseconds;
using Instant = std::chrono::sys_time<Duration>;
using Words = std::vector<std::string>;
using Texts = std::map<std::string, std::string, std::less<>>;

enum class JobState {
  pending,
  starting,
  running,
  stopping,
  succeeded,
  failed,
  cancelled,
  timed_out,
  out_of_memory,
  lost,
  launch_failed
};

/// The part of a job that an extension can change.
struct Terms {
  std::string name{};
  std::string executor = "process";
  /// In a submission these four are empty where the user has left the choice to the cluster.
  std::string partition{};
  std::string account{};
  std::string qos{};
  std::string reservation{};
  double cpus = 1;     ///< For each task.
  int64_t memory = 0;  ///< Bytes on each node. 0 also if it was asked for by CPU or by task.
  std::optional<Duration> time_limit{};
  int32_t priority = 0;
  uint32_t retries = 0;
  bool hold = false;
  Texts labels{};
};

struct Outcome {
  JobState state = JobState::lost;
  int exit_code = 0;  ///< 0 only for `succeeded`.
  std::string detail;
};

/// One run of a job.
struct Attempt {
  Words nodes;
  int64_t memory = 0;  ///< The most bytes that were booked on any of them.
  std::optional<Outcome> outcome;
  Duration cpu_time{};
  uint64_t peak_memory = 0;
};

struct Job {
  std::string id;  ///< Like "12", or "12_3" for an element of an array.
  std::string user;
  JobState state = JobState::pending;
  bool is_array = false;  ///< Its elements are jobs of their own, and have the attempts.
  Terms terms;
  std::string folder;
  Instant submitted_at;
  std::vector<Attempt> attempts;
  std::optional<Outcome> outcome;
};

/// A line of `troupe events`.
struct JobEvent {
  uint64_t sequence = 0;  ///< Ascends over the events of all jobs and nodes.
  Instant at;
  std::string job;
  std::string user;
  std::string name;
  std::string kind;  ///< Like "submitted", "started", "attempt_ended", "requeued" or "ended".
  std::string text;
  std::optional<Outcome> outcome;  ///< For "attempt_ended" and "ended".
};

/// A node as it stands after a change, in the words of `troupe nodes --json`.
struct NodeEvent {
  uint64_t sequence = 0;
  Instant at;
  std::string node;
  std::string liveness;
  std::string power;
  std::string intent;
  std::string health;
  bool schedulable = false;
  std::string detail;
};

struct Submission {
  Terms terms;
  Words warnings;  ///< For the user to read.

  // Changes to the rest have no effect.
  std::string user;
  uint32_t uid = 0;
  std::string folder;
  std::string script;
  Words command;  ///< With a script, its arguments.
  uint64_t tasks = 1;
  int64_t gpus = 0;
  uint64_t elements = 0;   ///< If it is an array.
  bool is_update = false;  ///< It is a job in the queue, as `troupe update` would leave it.
  bool is_trial = false;   ///< No job will be made, as with `sbatch --test-only`.
};

/// A job for an extension to submit.
struct NewJob {
  std::string user{};  ///< Whose it is. It must be set.
  Terms terms{};
  std::string script{};  ///< Starts with "#!". Empty for a plain command.
  Words command{};
  std::string folder = "/";
  std::string output = "/dev/null";  ///< As for --output.
  Texts environment{{"PATH", "/usr/local/bin:/usr/bin:/bin"}};
  std::string key{};  ///< The same user and key give the same job.
};

/// What is about to start on this node: a job's script or command, the tasks of one of its `srun`
/// steps, or a task of a Nomad job.
struct Launch {
  std::string job;
  uint32_t attempt = 0;
  std::optional<uint32_t> step;
  std::string user;
  uint32_t uid = 0;
  uint32_t gid = 0;
  Terms terms;
  std::string folder;  ///< For a Nomad task it holds a ${VARIABLE}, which the node fills in.
  std::vector<uint32_t> gpus;
  std::string task;         ///< Empty unless it is a Nomad task.
  std::string task_config;  ///< Its `Config`, as JSON.
};

enum class PowerAction { resume, suspend, resume_failed };

struct PowerRequest {
  PowerAction action = PowerAction::resume;
  std::string pool;
  Words nodes;
};

/// `troupe call NAME ARGUMENTS`, which any user can run.
struct Call {
  std::string user;
  uint32_t uid = 0;
  bool is_admin = false;
  Words arguments;
};

struct Reply {
  Reply(std::string said = {}, int code = 0) : text{std::move(said)}, exit_code{code} {}
  Reply(const char* said, int code = 0) : text{said}, exit_code{code} {}

  std::string text;
  int exit_code;
};

}  // namespace troupe::ext
