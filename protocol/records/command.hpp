#pragma once

#include <variant>

#include "protocol/records/job_spec.hpp"

// What a user can do to a job. On an array, a command reaches every element that it applies to.
namespace troupe::command {

struct Cancel {
  TROUPE_RECORD(Cancel)
};

struct Hold {
  TROUPE_RECORD(Hold)
};

struct Release {
  TROUPE_RECORD(Release)
};

/// Stops the running attempt, if there is one, and queues the job again. It revives an ended job.
struct Requeue {
  bool hold = false;
  TROUPE_RECORD(Requeue, hold)
};

/// Changes what is set. The name and time limit can change at any time before the end; the rest
/// only while the job is pending.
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
  TROUPE_RECORD(Update, name, priority, time_limit, begin, dependencies, max_running, retries,
                millicpus_per_task, memory_bytes_per_node)

  bool is_empty() const {
    return std::apply([](const auto&... field) { return (!field && ...); }, fields());
  }
};

struct Signal {
  int signal = 0;
  SignalTarget target = SignalTarget::all;
  TROUPE_RECORD(Signal, signal, target)
};

using Any = std::variant<Cancel, Hold, Release, Requeue, Update, Signal>;

/// The spec's part of an update.
void apply(const Update& changes, JobSpec& spec);

}  // namespace troupe::command
