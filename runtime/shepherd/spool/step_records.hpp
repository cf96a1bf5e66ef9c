#pragma once

// What a step's file holds. Shepherds outlive upgrades, so launchers of other versions read these.

#include "protocol/records/launch.hpp"
#include "runtime/shepherd/cgroups/cgroup.hpp"
#include "runtime/shepherd/cpus/cpu_set.hpp"

namespace troupe::shepherd {

// Bounds on what is recorded, so that the room reserved for it always suffices.
inline constexpr size_t max_detail_bytes = 800;
inline constexpr size_t max_stuck_named = 8;
inline constexpr size_t max_signals_kept = 24;
inline constexpr size_t max_task_report_bytes = 2560;

/// Where a step's processes are to be found. The launcher writes it, and the shepherd signs it
/// before any of the user's code runs.
struct Claim {
  JobRef job;
  std::string boot_id;
  uint64_t pid_namespace = 0;
  std::optional<Cgroup> cgroup;
  std::optional<int32_t> session;      ///< The signature: the shepherd's pid.
  CpuSet cpus;                         ///< Empty if it is not bound.
  std::optional<uint32_t> runner_uid;  ///< Its owner, if its first process is a runner.
  TROUPE_RECORD(Claim, job, boot_id, pid_namespace, cgroup, session, cpus, runner_uid)
};

/// The sum of all that launchers have told the shepherd, so reading it twice does no harm.
struct Orders {
  std::optional<StopRequest> stop;
  std::optional<NewLimit> limit;
  uint64_t signal_count = 0;
  std::vector<command::Signal> signals;  ///< The last of those counted.
  bool forget = false;
  // Of the stops after the first, which can only hasten the KILL.
  std::optional<Duration> least_later_grace;
  bool later_stop_has_no_grace = false;
  TROUPE_RECORD(Orders, stop, limit, signal_count, signals, forget, least_later_grace,
                later_stop_has_no_grace)

  void add(const Control& control);
  /// The shortest time to KILL that any of the stops allows.
  Duration grace(Duration kill_timeout) const;
};

/// What the shepherd has to say.
struct Status {
  StepReport report;
  Ticks written_at = 0;
  std::vector<std::string> stuck;  ///< Like "process 81 (cp) of job 12".
  bool cgroup_is_reusable = false;
  /// Decided, but held back while the task epilog runs.
  std::optional<Outcome> held_outcome;
  bool is_in_task_prolog = false;  ///< So none of the job's own code has run.
  TROUPE_RECORD(Status, report, written_at, stuck, cgroup_is_reusable, held_outcome,
                is_in_task_prolog)

  bool has_ended() const { return report.phase == StepPhase::ended; }
  /// Any task that is not known to be dead has been killed.
  void end(Outcome outcome);
  /// For a shepherd that is gone, as `cause` says. The step is lost unless its outcome was decided.
  void end_abandoned(const std::string& cause);
};

/// As a change of the report, and within the limits on events.
void add_event(TaskReport& report, TaskEvent event);

/// An outcome for which the job is not to blame.
Outcome node_fault(JobState state, std::string detail);

}  // namespace troupe::shepherd
