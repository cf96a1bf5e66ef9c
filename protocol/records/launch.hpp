#pragma once

// What a node is told to run, and what it reports.

#include <memory>
#include <variant>

#include "protocol/records/command.hpp"
#include "protocol/records/job.hpp"
#include "protocol/records/node.hpp"
#include "protocol/records/parcel.hpp"

namespace troupe {

/// All that a node needs to start a step.
struct LaunchSpec {
  StepId step;
  ClusterIdentity cluster;
  User owner;
  JobSpec spec;
  std::optional<Membership> element;
  std::vector<Share> shares;  ///< Of all the attempt's nodes.
  std::shared_ptr<const Payload> payload;
  Duration kill_timeout{};  ///< From TERM to KILL.
  /// Hooks that run as the job's user, before and after its program; empty if there are none.
  std::string task_prolog;
  std::string task_epilog;
  Duration hook_timeout{};
  /// For any step but 0. Then `spec.policies` has the step's own time limit and warning, counted
  /// from its start, and the payload is empty.
  std::optional<JobStep> job_step;
  std::optional<NodeFacts> node;  ///< For the group executor: as the configuration amends them.
  /// Put before the job's command, on its node, by the extension that is its executor.
  std::vector<std::string> wrapper;
  TROUPE_RECORD(LaunchSpec, step, cluster, owner, spec, element, shares, payload, kill_timeout,
                task_prolog, task_epilog, hook_timeout, job_step, node, wrapper)
};

/// A new time limit, counted from the step's start.
struct NewLimit {
  std::optional<Duration> time_limit;
  TROUPE_RECORD(NewLimit, time_limit)
};

/// What a running shepherd can be told. Repeating a stop or a limit is harmless.
using Control = std::variant<StopRequest, command::Signal, NewLimit>;

// `absent`: this node has no trace of the step. `ready`: prepared, and waiting for the go.
// `launching`: its shepherd exists but its program does not yet. `killing`: the shepherd is ending
// it. `ended`: nothing of it runs any more, or what does is reported as stuck.
// Only executors know `prolog`, and `epilog`, in which the outcome is still held back.
TROUPE_ENUM(StepPhase, absent, prolog, ready, launching, running, killing, epilog, ended)

/// All that a node knows of a step. Each report replaces the last, so one may be lost or repeated.
struct StepReport {
  StepId step;
  StepPhase phase = StepPhase::absent;
  std::optional<Step> process;  ///< Once its program has started, also after its end.
  std::optional<Instant> started_at;
  std::optional<StopRequest> stop;  ///< Why it is being killed, as for its time limit.
  std::optional<Instant> ended_at;
  std::optional<Outcome> outcome;  ///< Present exactly in the phase `ended`.
  Usage usage;
  std::string epilog_fault;       ///< It counts against the node, not the job.
  std::vector<TaskReport> tasks;  ///< Of the group executor.
  TROUPE_RECORD(StepReport, step, phase, process, started_at, stop, ended_at, outcome, usage,
                epilog_fault, tasks)
};

/// What a node finds in its spool.
struct Survey {
  /// Changes with a reboot or a new spool. While it stays, a step that is absent has never run.
  std::string incarnation;
  std::vector<StepReport> steps;
  std::vector<std::string> warnings;  ///< Such as that cgroups are not available.
  TROUPE_RECORD(Survey, incarnation, steps, warnings)
};

/// The processes of ended steps that SIGKILL has not ended; like "process 81 (cp) of job 12".
struct StuckProcesses {
  std::vector<std::string> descriptions;
  TROUPE_RECORD(StuckProcesses, descriptions)
};

TROUPE_ENUM(OutputStream, out, err)

// What is wanted of a path: its own entry, those of the folder that it is, or its bytes.
TROUPE_ENUM(FileAspect, entry, listing, bytes)

/// Something in the folder that the group executor gives an attempt.
struct FolderQuery {
  std::string path;  ///< It cannot lead out of that folder.
  FileAspect aspect = FileAspect::bytes;
  TROUPE_RECORD(FolderQuery, path, aspect)
};

struct FileEntry {
  std::string name;
  uint32_t mode = 0;  ///< As `stat` gives it.
  uint64_t bytes = 0;
  Instant modified_at;
  TROUPE_RECORD(FileEntry, name, mode, bytes, modified_at)
};

/// A part of a step's output, to be read with its owner's rights.
struct OutputQuery {
  StepId step;
  User owner;
  OutputStream stream = OutputStream::out;
  std::string path;  ///< Empty if the node keeps the stream.
  uint64_t offset = 0;
  uint32_t max_bytes = 0;
  bool consumes = false;                 ///< As in api::ReadOutput.
  std::optional<FolderQuery> in_folder;  ///< In place of `stream` and `path`.
  TROUPE_RECORD(OutputQuery, step, owner, stream, path, offset, max_bytes, consumes, in_folder)
};

struct OutputChunk {
  std::string bytes;               ///< Empty at the present end, and at a gap.
  uint64_t missing = 0;            ///< The length of a gap: the stream goes on after so many bytes.
  std::vector<FileEntry> entries;  ///< For a FolderQuery, by name.
  TROUPE_RECORD(OutputChunk, bytes, missing, entries)
};

/// A parcel for the runner of a step's tasks on one node, or of an allocation.
struct Delivery {
  StepId step;
  Parcel parcel;
  /// How long the answer may wait for news. It does not wait if the parcel has bytes, nor once
  /// another delivery for the step has come.
  Duration patience{};
  std::optional<uint32_t> uid;  ///< Refuse it unless the step is this user's.
  TROUPE_RECORD(Delivery, step, parcel, patience, uid)
};

struct ReturnDelivery {
  Parcel parcel;  ///< Empty if no runner has answered in time, as when it has yet to start.
  bool is_closed = false;  ///< The step has ended on this node, and is not yet forgotten.
  TROUPE_RECORD(ReturnDelivery, parcel, is_closed)
};

}  // namespace troupe
