#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "protocol/records/array_spec.hpp"
#include "protocol/records/dependency.hpp"
#include "protocol/records/resources.hpp"
#include "protocol/records/task_plan.hpp"

namespace troupe {

// Whom a signal reaches: the job's first process, all others, both, or only its steps' tasks.
TROUPE_ENUM(SignalTarget, leader, children, all, steps)

// What becomes of a job whose dependencies can never hold. It may wait for them to be changed.
TROUPE_ENUM(OnImpossible, cancel, wait)

/// The executor of a job that runs nothing itself. It holds its nodes for steps, until its client
/// releases it or vanishes.
inline constexpr std::string_view allocation_executor = "allocation";

/// A signal sent ahead of the time limit.
struct WarningSignal {
  int signal = 0;
  Duration before{};
  SignalTarget target = SignalTarget::all;
  TROUPE_RECORD(WarningSignal, signal, before, target)
};

TROUPE_ENUM(Growth, doubling, constant, fibonacci)

/// For retries that do not simply double their delay.
struct RetryPace {
  Growth growth = Growth::doubling;
  std::optional<Duration> longest_delay;
  std::optional<Duration> window;  ///< Only failures this recent count against the retries.
  TROUPE_RECORD(RetryPace, growth, longest_delay, window)
};

/// When a job may start, how long it may run, and what follows a failure.
struct Policies {
  std::string partition;
  std::string account;
  std::string qos;
  int32_t priority = 0;  ///< Higher goes first.
  bool hold = false;     ///< Submit it held.
  std::optional<Instant> begin;
  Dependencies dependencies;
  std::optional<Duration> time_limit;
  std::optional<WarningSignal> warning;
  uint32_t retries = 0;                            ///< After the job's own failure.
  Duration retry_delay = std::chrono::seconds{1};  ///< Doubles with each retry.
  bool requeue = true;                             ///< After the loss of a node or shepherd.
  std::optional<Duration> stop_after_disconnect;
  std::string reservation;  ///< The AdvanceReservation to run in, or empty.
  OnImpossible on_impossible = OnImpossible::cancel;
  std::shared_ptr<const RetryPace> retry_pace;
  /// From TERM to KILL, in place of the cluster's; see `limits::own_kill_timeout`.
  std::optional<Duration> kill_timeout;
  TROUPE_RECORD(Policies, partition, account, qos, priority, hold, begin, dependencies, time_limit,
                warning, retries, retry_delay, requeue, stop_after_disconnect, reservation,
                on_impossible, retry_pace, kill_timeout)
};

/// Where a job runs, reads and writes. Paths hold Slurm's patterns, such as %j, and are relative to
/// `folder`.
struct Streams {
  /// As `error`: the node keeps that stream, even if `output` is a file.
  static constexpr std::string_view kept_apart = "/dev/stderr";

  std::string folder;
  std::string input;    ///< Empty: /dev/null.
  std::string output;   ///< Empty: the node keeps the stream for `troupe run` to fetch.
  std::string error;    ///< Empty: with `output` if that is a file, else kept apart by the node.
  bool append = false;  ///< Even on the first attempt. Later ones always append.
  uint32_t umask = 022;
  TROUPE_RECORD(Streams, folder, input, output, error, append, umask)
};

/// A job's description: small enough for its actor to hold while it waits.
struct JobSpec {
  std::string name;
  std::string executor = "process";
  Demand demand;
  Policies policies;
  Streams streams;
  std::optional<ArraySpec> array;
  /// Read only by front ends; see labels.hpp.
  std::map<std::string, std::string, std::less<>> labels;
  TROUPE_RECORD(JobSpec, name, executor, demand, policies, streams, array, labels)

  /// Empty if it has none.
  std::string label(std::string_view key) const {
    const auto found = labels.find(key);
    return found == labels.end() ? "" : found->second;
  }
};

/// A program that a job runs.
struct Task {
  std::string name;
  /// The program and its arguments; with a script, only the script's arguments.
  std::vector<std::string> command;
  std::optional<TaskPlan> plan;  ///< In place of `command`, for the group executor.
  TROUPE_RECORD(Task, name, command, plan)
};

/// The bulky and private part of a job. It stays in the store until the job is sent to a node.
struct Payload {
  std::string script;       ///< Starts with "#!". Empty for a plain command.
  std::string environment;  ///< NAME=value entries, each ended by a NUL.
  std::vector<Task> tasks;
  TROUPE_RECORD(Payload, script, environment, tasks)
};

}  // namespace troupe
