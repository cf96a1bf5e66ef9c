#pragma once

#include "protocol/records/job_spec.hpp"
#include "protocol/records/job_step.hpp"
#include "protocol/records/range_set.hpp"

namespace troupe {

TROUPE_ENUM(Stage, queued, dispatch, prolog, launch, running, killing, epilog)

/// A stage lasts until the next one begins, or the attempt ends.
struct StageStart {
  Stage stage = Stage::queued;
  Instant at;
  TROUPE_RECORD(StageStart, stage, at)
};

/// The process tree of an attempt's own script or command, or of a JobStep on one node.
struct Step {
  uint32_t number = 0;
  std::string node;
  int32_t pid = 0;
  std::string output_path;  ///< Absolute, patterns filled in. Empty if the node keeps the stream.
  std::string error_path;   ///< The same; equal to `output_path` if both share a file.
  TROUPE_RECORD(Step, number, node, pid, output_path, error_path)
};

/// One run of a job.
struct Attempt {
  uint32_t number = 0;
  ClusterIdentity cluster;
  std::vector<Share> shares;  ///< The first node runs the job's script or command.
  std::vector<StageStart> stages;
  std::vector<Step> steps;
  std::optional<Instant> ended_at;
  std::optional<Outcome> outcome;
  Usage usage;
  Duration kill_timeout{};  ///< As configured when it was placed.
  /// The unfinished ones and the latest to end, by number. The events have all that have ended.
  std::vector<JobStep> job_steps;
  std::optional<uint32_t> last_job_step;
  std::vector<TaskReport> tasks;  ///< Of the group executor. Only the latest attempts keep them.
  TROUPE_RECORD(Attempt, number, cluster, shares, stages, steps, ended_at, outcome, usage,
                kill_timeout, job_steps, last_job_step, tasks)

  std::optional<Instant> began(Stage stage) const;
};

/// The elements of an array that have no record of their own, by id.
struct ArrayProgress {
  RangeSet unstarted;
  RangeSet blocked;    ///< Those of `unstarted` that wait for their twin in another array.
  RangeSet withdrawn;  ///< Cancelled before they started.
  std::string withdrawal_detail;
  std::optional<uint32_t> withdrawn_by;  ///< A user's id.
  RangeSet stranded;                     ///< Those of `blocked` whose dependencies can never hold.
  TROUPE_RECORD(ArrayProgress, unstarted, blocked, withdrawn, withdrawal_detail, withdrawn_by,
                stranded)
};

/// An element's place in its array.
struct Membership {
  JobId array = 0;
  uint32_t index = 0;
  uint64_t count = 0;
  IndexRange extent;  ///< The array's lowest and highest index, and its first step.
  TROUPE_RECORD(Membership, array, index, count, extent)
};

/// The stored truth about a job. Only events change it; see event.hpp.
struct Job {
  JobId id = 0;
  uint64_t version = 0;  ///< Grows by one with each write.
  /// Names the job's present claim on the queue. An offer of nodes holds for one ticket only.
  uint64_t ticket = 0;
  User owner;
  JobSpec spec;
  std::optional<Membership> element;
  Instant submitted_at;

  JobState state = JobState::pending;
  Instant since;  ///< When the state, or what a pending job waits for, last changed.
  bool held = false;
  bool hold_binds_owner = false;
  bool awaits_dependencies = false;
  std::optional<Instant> not_before;  ///< A begin time or retry delay that has yet to pass.
  std::optional<StopRequest> stop;
  std::optional<ArrayProgress> array;
  std::vector<Attempt> attempts;
  uint32_t retries_used = 0;
  uint32_t requeues_used = 0;
  std::optional<Outcome> outcome;  ///< Present exactly when the state is final.
  /// Why its dependencies can never hold, if it waits all the same. For an array, see `stranded`.
  std::string stranded_by;
  TROUPE_RECORD(Job, id, version, ticket, owner, spec, element, submitted_at, state, since, held,
                awaits_dependencies, not_before, stop, array, attempts, retries_used, requeues_used,
                outcome, stranded_by, hold_binds_owner)

  JobRef ref() const;
  /// Elements share their array's script and environment.
  JobId payload_id() const { return element ? element->array : id; }
  /// The highest id of the array that it is or belongs to, and else its own.
  JobId family_end() const;
  /// The attempt that has been sent to nodes and has not ended, or null.
  const Attempt* live_attempt() const;
  /// Whether nothing but the scheduler keeps it, or some of its elements, from starting.
  bool is_queued() const;
};

/// Element `id` of `array` as it stands while it has no record of its own: pending or withdrawn.
Job element_of(const Job& array, JobId id);

/// An array's elements in sum.
struct ArrayTally {
  std::map<std::string, uint64_t, std::less<>> by_state;  ///< Keyed by the states' names.
  Usage usage;
  TROUPE_RECORD(ArrayTally, by_state, usage)

  uint64_t count(JobState state) const;
};

}  // namespace troupe
