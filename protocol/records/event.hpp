#pragma once

#include "protocol/records/command.hpp"
#include "protocol/records/job.hpp"

// The log that users read is the log that drives the job: its record is the sum of these.
namespace troupe::event {

struct Submitted {
  TROUPE_RECORD(Submitted)
};

struct Held {
  std::string by;
  bool binds_owner = false;
  TROUPE_RECORD(Held, by, binds_owner)
};

struct Released {
  std::string by;
  TROUPE_RECORD(Released, by)
};

struct Updated {
  std::string by;
  command::Update changes;
  TROUPE_RECORD(Updated, by, changes)
};

struct DependenciesMet {
  TROUPE_RECORD(DependenciesMet)
};

struct BeginReached {
  TROUPE_RECORD(BeginReached)
};

/// A new attempt is sent to nodes.
struct Placed {
  ClusterIdentity cluster;
  std::vector<Share> shares;
  Duration kill_timeout{};
  TROUPE_RECORD(Placed, cluster, shares, kill_timeout)
};

struct StageEntered {
  Stage stage = Stage::launch;
  TROUPE_RECORD(StageEntered, stage)
};

/// The attempt's process exists.
struct Started {
  Step step;
  TROUPE_RECORD(Started, step)
};

struct Signalled {
  std::string by;
  int signal = 0;
  TROUPE_RECORD(Signalled, by, signal)
};

struct StopRequested {
  StopRequest request;
  TROUPE_RECORD(StopRequested, request)
};

struct AttemptEnded {
  Outcome outcome;
  Usage usage;
  TROUPE_RECORD(AttemptEnded, outcome, usage)
};

TROUPE_ENUM(RequeueCause, user, retry, node_fault, preemption)

struct Requeued {
  RequeueCause cause = RequeueCause::user;
  std::optional<Instant> not_before;
  TROUPE_RECORD(Requeued, cause, not_before)
};

struct Ended {
  Outcome outcome;
  TROUPE_RECORD(Ended, outcome)
};

/// Elements of an array got records of their own, to start or to be treated singly.
struct ElementsDetached {
  RangeSet elements;
  bool started = true;
  TROUPE_RECORD(ElementsDetached, elements, started)
};

/// An element's first event, if a command reaches it before it starts.
struct SingledOut {
  TROUPE_RECORD(SingledOut)
};

/// The twins that these elements waited for have succeeded.
struct ElementsUnblocked {
  RangeSet elements;
  TROUPE_RECORD(ElementsUnblocked, elements)
};

struct ElementsWithdrawn {
  RangeSet elements;
  std::string detail;
  std::optional<uint32_t> by_uid;
  TROUPE_RECORD(ElementsWithdrawn, elements, detail, by_uid)
};

/// An array that had ended has an unfinished element again.
struct Reopened {
  TROUPE_RECORD(Reopened)
};

/// Its dependencies, or those of these elements, can never hold, and it waits all the same.
struct Stranded {
  std::string obstacle;
  RangeSet elements;
  TROUPE_RECORD(Stranded, obstacle, elements)
};

struct StepAsked {
  uint32_t step = 0;
  StepRequest request;
  TROUPE_RECORD(StepAsked, step, request)
};

struct StepPlaced {
  uint32_t step = 0;
  std::vector<Share> shares;
  TROUPE_RECORD(StepPlaced, step, shares)
};

struct StepStopRequested {
  uint32_t step = 0;
  StopRequest request;
  TROUPE_RECORD(StepStopRequested, step, request)
};

/// It holds the whole step, which the job's record does not keep for ever.
struct StepEnded {
  uint32_t attempt = 0;
  JobStep step;
  TROUPE_RECORD(StepEnded, attempt, step)
};

struct TaskChanged {
  TaskReport task;
  TROUPE_RECORD(TaskChanged, task)
};

using Any =
    std::variant<Submitted, Held, Released, Updated, DependenciesMet, BeginReached, Placed,
                 StageEntered, Started, Signalled, StopRequested, AttemptEnded, Requeued, Ended,
                 ElementsDetached, ElementsUnblocked, ElementsWithdrawn, Reopened, SingledOut,
                 Stranded, StepAsked, StepPlaced, StepStopRequested, StepEnded, TaskChanged>;

}  // namespace troupe::event

namespace troupe {

struct JobEvent {
  uint64_t sequence = 0;  ///< Store-wide; the store assigns it.
  JobId job = 0;
  Instant at;
  event::Any what;
  TROUPE_RECORD(JobEvent, sequence, job, at, what)

  bool ends_an_attempt() const { return std::holds_alternative<event::AttemptEnded>(what); }
};

/// One word, like "attempt_ended".
std::string kind_of(const event::Any& what);
/// A sentence without its full stop, like "held by ada".
std::string describe(const event::Any& what);

}  // namespace troupe
