#pragma once

#include <variant>

#include "protocol/records/job_spec.hpp"
#include "protocol/records/job_step.hpp"

// What a user can do to a job. On an array, a command reaches every element that it applies to.
namespace troupe::command {

struct Cancel {
  std::optional<uint32_t> by_uid;  ///< The gateway fills it in.
  TROUPE_RECORD(Cancel, by_uid)
};

struct Hold {
  /// Only administrators may release it. The gateway clears this for a caller's own job.
  bool binds_owner = false;
  TROUPE_RECORD(Hold, binds_owner)
};

struct Release {
  bool by_admin = false;  ///< The gateway fills it in.
  TROUPE_RECORD(Release, by_admin)
};

/// Stops the running attempt, if there is one, and queues the job again. It revives an ended job.
struct Requeue {
  bool hold = false;
  TROUPE_RECORD(Requeue, hold)
};

/// Changes what is set. The name, time limit, retries, requeue and labels can change at any time
/// before the end; the rest only while the job is pending.
struct Update {
  std::optional<std::string> name;
  std::optional<int32_t> priority;
  std::optional<Duration> time_limit;  ///< Zero lifts the limit.
  std::optional<Instant> begin;
  std::optional<Dependencies> dependencies;  ///< Replaces them all; no terms lifts them.
  std::optional<uint32_t> max_running;       ///< Of an array; zero lifts the throttle.
  std::optional<uint32_t> retries;
  std::optional<int64_t> millicpus_per_task;
  std::optional<int64_t> memory_bytes_per_node;
  std::optional<std::string> partition;
  std::optional<std::string> account;
  std::optional<std::string> qos;
  std::optional<bool> requeue;
  std::optional<std::string> output;
  std::optional<std::string> error;
  /// Sets these; an empty value removes one.
  std::optional<std::map<std::string, std::string, std::less<>>> labels;
  TROUPE_RECORD(Update, name, priority, time_limit, begin, dependencies, max_running, retries,
                millicpus_per_task, memory_bytes_per_node, partition, account, qos, requeue, output,
                error, labels)

  bool is_empty() const {
    return std::apply([](const auto&... field) { return (!field && ...); }, fields());
  }
};

struct Signal {
  int signal = 0;
  SignalTarget target = SignalTarget::all;
  std::optional<uint32_t> step;  ///< Only to this step's tasks, whatever the target.
  TROUPE_RECORD(Signal, signal, target, step)
};

/// In the live attempt. It is refused if that could never hold it, and else waits for room.
struct StartStep {
  StepRequest request;
  TROUPE_RECORD(StartStep, request)
};

struct CancelStep {
  uint32_t step = 0;
  std::optional<uint32_t> attempt;  ///< If set, a later attempt's step of that number is spared.
  std::string cause;                ///< Empty: that the caller cancelled it.
  std::optional<Duration> grace;    ///< As in StopRequest.
  TROUPE_RECORD(CancelStep, step, attempt, cause, grace)
};

using Any = std::variant<Cancel, Hold, Release, Requeue, Update, Signal, StartStep, CancelStep>;

/// The spec's part of an update.
void apply(const Update& changes, JobSpec& spec);

}  // namespace troupe::command
