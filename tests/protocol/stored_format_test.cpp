// Stores and spools outlive the programs that wrote them. If a test here fails, undo the change: a
// name may be added, but never renamed or removed.

#include <boost/test/unit_test.hpp>
#include <set>
#include <sstream>

#include "protocol/records/api.hpp"
#include "protocol/records/cluster_config.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/consumption.hpp"
#include "protocol/records/launch.hpp"
#include "protocol/records/node.hpp"
#include "protocol/records/stored.hpp"

namespace troupe::test {
namespace {

using namespace std::string_literals;
using Names = std::set<std::string>;

/// Each line is a record and its fields. One that starts with '=' has the values of an enum.
constexpr std::string_view released = R"(
=absent prolog ready launching running killing epilog ended
=after afterok afternotok afterany aftercorr singleton
=cancel wait
=free pack scatter
=leader children all steps
=none easy shortest predictive
=ok quarantined
=on booting shutting_down off
=open draining drained
=pack spread
=pending launch_failed
=pending starting running stopping succeeded failed cancelled timed_out out_of_memory lost
=queued dispatch prolog launch running killing epilog
=requeue cancel
=user retry node_fault preemption
Access admins
Account parent shares users limits
AdvanceReservation all_nodes nodes start end users accounts
ArrayProgress unstarted blocked withdrawn withdrawal_detail
ArrayProgress withdrawn_by stranded
ArraySpec ranges max_running
Attempt number cluster shares stages steps ended_at outcome usage kill_timeout
Attempt job_steps last_job_step
AttemptEnded outcome usage
AttemptId job number
BeginReached
Chunk count tasks_each each constraints
ClusterConfig timeouts access hooks health nodes power partitions
ClusterConfig scheduling priority users accounts qos licenses reservations
ClusterIdentity id epoch
Constraint attribute values negated
Consumption attempts cpu_seconds gpu_seconds decayed_cpu_seconds at
Demand chunks per_node arrangement exclusive all_memory licenses
Dependencies terms any
DependenciesMet
Dependency kind job delay
ElementsDetached elements started
ElementsUnblocked elements
ElementsWithdrawn elements detail
ElementsWithdrawn by_uid
Ended outcome
HealthPolicy quarantine_after retry interval
Held by
Held binds_owner
History read_to users
Hooks submit prolog task_prolog task_epilog epilog job_ended health_check
IndexRange first last step
Job id version ticket owner spec element submitted_at state since held awaits_dependencies
Job not_before stop array attempts retries_used requeues_used outcome
Job stranded_by hold_binds_owner
JobEvent sequence job at what
JobRef id index
JobSpec name executor demand policies streams array labels
JobStep number request asked_at started_at shares stop ended_at outcome usage
Limits running_jobs queued_jobs cpus memory_bytes gpus max_time
Membership array index count extent
NewLimit time_limit
NodeFacts name capacity features attributes warnings runs_as gpu_types
NodeGroup names cpus memory_bytes gpus reserved_memory_bytes weight features attributes power
NodeGroup gpu_types
NodeRecord facts has_joined power intent drain_reason drain_deadline power_down_asked health
NodeRecord quarantine_cause is_suspend_owed declared
Outcome state exit_status signal detail node_at_fault blamed_node
Outcome cancelled_by
Partition all_nodes nodes is_default max_time service
Payload script environment tasks
Placed cluster shares kill_timeout
Policies partition account qos priority hold begin dependencies time_limit warning retries
Policies retry_delay requeue stop_after_disconnect reservation
Policies on_impossible
PowerPool resume suspend resume_failed idle resume_timeout suspend_timeout retry keep_warm batch
PowerPool resume_rate suspend_rate
PriorityPolicy age max_age fair_share half_life
Qos is_default users service
RangeSet runs
Released by
Reopened
Requeued cause not_before
Resources millicpus memory_bytes counted
Run begin end
SchedulingPolicy backfill backfill_reservations placement
ServiceClass priority limits per_user preempts on_preempt grace
Share node incarnation resources tasks gpu_indices
Signal signal target
Signalled by signal
SingledOut
StageEntered stage
StageStart stage at
Started step
Step number node pid output_path error_path
StepAsked step request
StepDemand tasks nodes tasks_per_node millicpus_per_task memory_bytes_per_node
StepDemand memory_bytes_per_task gpus_per_node gpus_per_task hosts excluded_hosts overlaps
StepDemand overcommits
StepEnded attempt step
StepId attempt number
StepPlaced step shares
StepReport step phase process started_at stop ended_at outcome usage epilog_fault
StepRequest key name demand time_limit
StepStopRequested step request
StopRequest state detail then_requeue is_preemption grace
StopRequest by_uid
StopRequested request
Stranded obstacle elements
Streams folder input output error append umask
Submitted
Task name command
Timeouts heartbeat unresponsive lost start hook kill
Update memory_bytes_per_node
Update name priority time_limit begin dependencies max_running retries millicpus_per_task
Update partition account qos requeue output error labels
Updated by changes
Usage cpu peak_memory_bytes
User uid gid name
UserHistory by_account last_run_times
UserPolicy shares account limits
WarningSignal signal before target
=before main alongside after
=controller nodes both
=doubling constant fibonacci
=equals exists glob regex less at_most greater at_least version semver
=pending running dead
=received set_up set_up_failed started start_failed terminated restarting not_restarting
=received sibling_failed leader_ended main_ended killing killed
=refuse accept
=responding unresponsive absent
Affinity constraints weight
Attempt tasks
Bearer id user label created_at expires_at is_for_shell
ClusterConfig extensions
Constraint relation
Demand affinities spreads
ExtensionConfig library runs_on deadline fallback settings
LogRule files file_bytes
NodeEvent at node liveness power intent health schedulable detail
Policies retry_pace kill_timeout
PowerPool provider
RegisteredSource version bytes
Registration name owner number index jobs is_retired state
RestartRule attempts interval delay persists
RetryPace growth longest_delay window
Spread circle attribute weight targets jobs most_each
StepReport tasks
Task plan
TaskChanged task
TaskEvent kind at exit_status signal detail
TaskFile path content mode sets_variables
TaskPlan driver driver_config command folder variables files restart logs kill_signal kill_delay
TaskPlan kill_timeout phase is_sidecar is_leader
TaskReport name serial state has_failed restarts started_at ended_at events
TextPiece text variable is_required
)";

template <class T>
void collect(Names& names);

template <class... Ts>
void collect_each(Names& names, const std::variant<Ts...>*) {
  (collect<Ts>(names), ...);
}

template <class T>
void collect(Names& names) {
  if constexpr (Record<T>) {
    const std::string record{T::record_name};
    names.insert(record);
    const T value{};
    each_field(value, [&]<class Field>(std::string_view name, const Field&) {
      names.insert(record + ' ' + std::string{name});
      collect<Field>(names);
    });
  } else if constexpr (NamedEnum<T>) {
    const auto label = '=' + std::string{names_of<T>.front()};
    names.insert(label);
    for (const auto name : names_of<T>) names.insert(label + ' ' + std::string{name});
  } else if constexpr (is_a<T, std::variant>) {
    collect_each(names, static_cast<const T*>(nullptr));
  } else if constexpr (is_a<T, std::shared_ptr>) {
    collect<std::remove_const_t<typename T::element_type>>(names);
  } else if constexpr (is_a<T, std::vector> || is_a<T, std::optional>) {
    collect<typename T::value_type>(names);
  } else if constexpr (is_a<T, std::map>) {
    collect<typename T::mapped_type>(names);
  }
}

BOOST_AUTO_TEST_SUITE(stored_format)

BOOST_AUTO_TEST_CASE(released_names_remain) {
  Names present;
  collect<std::variant<Change, NodeRecord, ClusterConfig, StepReport, Control, History, Bearer,
                       NodeEvent, Registration, RegisteredSource>>(present);
  std::istringstream lines{std::string{released}};
  for (std::string owner, members; lines >> owner && std::getline(lines, members);) {
    BOOST_TEST(present.contains(owner), owner << " is gone");
    std::istringstream words{members};
    for (std::string member; words >> member;) {
      BOOST_TEST(present.contains((owner + ' ').append(member)), owner << " has lost " << member);
    }
  }
}

BOOST_AUTO_TEST_CASE(an_event_keeps_its_bytes) {
  const auto golden =
      "\x84\xa8sequence\xcd\x01\x00\xa3job\x0c\xa2"
      "at\xce\x00\x0f\x42\x40\xa4what\x81\xa5"
      "Ended\x81\xa7outcome\x83\xa5state\xa6"
      "failed\xab"
      "exit_status\x03\xadnode_at_fault\xc2"s;
  const JobEvent event{256, 12, Instant{std::chrono::seconds{1}},
                       event::Ended{{.state = JobState::failed, .exit_status = 3}}};
  BOOST_TEST(encode(event) == golden);
  BOOST_TEST(encode(decode<JobEvent>(golden)) == golden);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
