#pragma once

// Every actor's interface, and where it lives.

#include "protocol/interfaces/messages.hpp"
#include "protocol/interfaces/store_messages.hpp"
#include "protocol/records/launcher_wire.hpp"

namespace troupe {

// clang-format off

/// Owns the database. Reads pass through the write queue, so they see every earlier commit.
using StoreHandle = Interface<
    Answers<Commit>,          // answered once on disk; commits that arrive together share a sync
    Answers<SaveNode>,
    Answers<SaveNodeEvent>,
    Takes<Flush>,             // from itself: the end of a group of commits
    Answers<AwaitWrite>,      // answered after the next write, or a few seconds
    Answers<BeginTerm>,       // from now on, refuse commits that accept an earlier scheduler's offer
    Answers<LoadJob>,
    Answers<LoadPayload>,
    Answers<LoadUnfinished>,  // a page at a time
    Answers<LoadCensus>,      // what has become of an array's elements
    Answers<LoadFacts>,       // what has become of the jobs that a job depends on
    Answers<LoadNodes>,
    Answers<LoadEnds>,        // the attempts that ended after an event, a page at a time
    Answers<LoadDocuments>,   // small named records: configuration, keys, tokens, cursors
    Answers<SaveDocument>>;

/// Answers users' queries on a connection of its own, so that polling cannot slow scheduling.
using ReaderHandle = Interface<
    Answers<FindJob>,
    Answers<FindSubmission>,  // the job that a user's key has given
    Answers<FindJobs>,
    Answers<FindEvents>,
    Answers<FindFeed>,        // the events of all jobs and nodes
    Answers<Resolve>>;        // refuse unknown jobs, and name elements by array and index

/// The one writer of queue order and capacity.
using SchedulerHandle = Interface<
    Takes<Standing>,          // a job's record has changed
    Takes<NodeUpdate>,        // a node's status has changed
    Takes<Flush>,             // from itself: the end of a group of changes
    Takes<HistoryUpdate>,     // attempts have ended
    Takes<Reconfigured>,
    Answers<Admit>,           // could the known nodes and the limits ever let this job start?
    Answers<ExplainQueued>,   // the last decision on these jobs
    Answers<CountQueued>,
    Answers<DescribeEvaluations>,
    Answers<DescribeUsage>,
    Answers<DescribeNodes>>;

/// Sums the attempts that have ended, from a durable cursor in the events.
using AccountingHandle = Interface<
    Takes<AttemptOver>,       // there is more to read
    Takes<RollCall>,          // tell a new scheduler all of it
    Answers<Probe>>;          // answered once the scheduler has been told of all ends so far

/// Plans against a snapshot, and only proposes.
using EvaluationHandle = Interface<
    Answers<Evaluate>>;

/// One job's lifecycle, and the only writer of its record.
using JobHandle = Interface<
    Answers<NewJob>,          // its first message, answered once the job is on disk
    Answers<Act>,             // a user's command, answered once its events are on disk
    Takes<Offer>,             // nodes are booked for it
    Takes<Preempt>,
    Takes<NodeReport>,
    Takes<NodeLost>,
    Takes<Resync>,
    Takes<JobNews>,           // of a job that it depends on, or of one of its elements
    Answers<Explain>>;        // what it waits for

/// Supervises the job actors, gives out ids and passes news among jobs.
using JobsHandle = Interface<
    Answers<NewJob>,
    Answers<Act>,             // an ended job gets an actor again to answer it
    Answers<ActOnMany>,       // answered when all have answered
    Takes<StartElements>,     // from an array
    Takes<Watch>,             // send me this job's news until it ends
    Takes<JobNews>,
    Takes<NodeReport>,        // for a job without an actor
    Answers<Probe>>;          // refused until every unfinished job has its actor

/// Follows jobs; see Watch.
using WatcherHandle = caf::typed_actor<
    Takes<JobNews>>;

/// The controller's view of one node.
using NodeHandle = Interface<
    Takes<Join>,              // a new session replaces the last
    Takes<FromNode>,
    Takes<SessionClosed>,
    Takes<Order>,             // from a job, to pass on
    Takes<RollCall>,          // tell a new scheduler your status
    Takes<Occupancy>,         // from the scheduler
    Takes<PowerProgress>,
    Takes<Reconfigured>,
    Answers<CommandNode>,     // an administrator's command, answered once it is on disk
    Answers<FetchOutput>,     // these two are passed on to its daemon
    Answers<RemoteCall>>;

/// Supervises the node actors.
using NodesHandle = Interface<
    Takes<Join>,
    Takes<RollCall>,
    Takes<Reconfigured>>;

/// Gathers the nodes' wishes into batches, within each pool's rates.
using PowerHandle = Interface<
    Takes<PowerWish>>;

/// The one writer of the configuration in force.
using ConfigurationHandle = Interface<
    Answers<Configure>>;      // answered once it is on disk and in force

/// Runs the `job_ended` hook for each attempt, from a durable cursor in the events.
using AftermathHandle = Interface<
    Takes<AttemptOver>,       // there is more to read
    Takes<Reconfigured>>;

/// What a node actor needs of `Join::session`: a session in its own process, or a link to one.
/// The session is over when that actor ends, or sends SessionClosed.
using NodeEndHandle = caf::typed_actor<
    Takes<Joined>,
    Takes<ToNode>,
    Answers<FetchOutput>,
    Answers<RemoteCall>>;     // for the gateway of that node's daemon

/// Where a session sends its Join, again and again until it is Joined: `nodes`, or an uplink.
using EntranceHandle = caf::typed_actor<
    Takes<Join>>;

/// What a session needs of `Joined::node`: the node actor, or a link to it. The same endings hold.
using ControllerEndHandle = caf::typed_actor<
    Takes<FromNode>>;

/// Takes the requests of users whom another daemon vouches for.
using DeskHandle = caf::typed_actor<
    Answers<RemoteCall>>;

/// The controller's certificate authority.
using AuthorityHandle = caf::typed_actor<
    Answers<NewToken>,
    Answers<RevokeNode>>;     // also cuts the node's link

/// Knows users by name, and by their tokens for the HTTP API.
using UsersHandle = Interface<
    Answers<LookUpUser>,
    Answers<OnBehalf<api::Authenticate>>,
    Answers<OnBehalf<api::CreateBearer>>,
    Answers<OnBehalf<api::ListBearers>>,
    Answers<OnBehalf<api::RevokeBearer>>>;

/// The one writer of registrations.
using RegistryHandle = Interface<
    Answers<OnBehalf<api::SaveRegistration>>,
    Answers<OnBehalf<api::ListRegistrations>>,
    Answers<OnBehalf<api::ReadSource>>>;

/// Runs hooks. It answers at the latest just after `[timeouts] hook`, and at once for an unset hook.
using HooksHandle = caf::typed_actor<
    Answers<RunHook>,
    Takes<KillHook>>;

/// May change or refuse a submission, but has no say over its owner.
using SubmitFilterHandle = caf::typed_actor<
    Answers<Vet>>;

/// Boots and suspends a batch of nodes. It answers when its program has ended, at the latest just
/// after the pool's timeout for the action.
using PowerProviderHandle = caf::typed_actor<
    Answers<SwitchPower>>;

/// A node's end of its session: heartbeats and reconciliation.
using SessionHandle = Interface<
    Takes<Joined>,
    Takes<ToNode>,
    Takes<SessionClosed>,
    Answers<RemoteCall>,
    Takes<StepReport>,        // from an executor, to pass on
    Takes<Survey>,            // from the launcher
    Takes<StuckProcesses>,    // from the launcher
    Answers<FetchOutput>>;

/// Supervises the executors, and starts one for each attempt that it hears of.
using ExecutorsHandle = Interface<
    Takes<Order>,
    Takes<Reconcile>>;        // a session has opened: have every attempt reported

/// One attempt on one node.
using ExecutorHandle = Interface<
    Takes<Order>,
    Takes<StepReport>>;       // from the launcher

/// What the host has said, or that it is gone.
struct FromHost {
  std::variant<launcher::Notice, std::string> notice_or_failure;
  TROUPE_MESSAGE(FromHost)
};

struct ToHost {
  launcher::Command command;
  TROUPE_MESSAGE(ToHost)
};

/// The actors' only way to processes and files.
using LauncherHandle = Interface<
    Takes<ToHost>,            // reports go to the executor, surveys to the session
    Takes<FromHost>,
    Answers<PassToStep>,      // from this daemon's gateway
    Answers<FetchOutput>>;

using SupervisorHandle = Interface<>;

// clang-format on

namespace at {

inline Address<SupervisorHandle> controller() { return {"/controller"}; }
inline Address<StoreHandle> store() { return {"/controller/store"}; }
inline Address<ReaderHandle> lookups() { return {"/controller/lookups"}; }
inline Address<ReaderHandle> listings() { return {"/controller/listings"}; }
inline Address<SchedulerHandle> scheduler() { return {"/controller/scheduler"}; }
inline Address<EvaluationHandle> evaluation() { return {"/controller/scheduler/evaluation"}; }
inline Address<JobsHandle> jobs() { return {"/controller/jobs"}; }
inline Address<JobHandle> job(JobId id) { return {"/controller/jobs/" + std::to_string(id)}; }
inline Address<NodesHandle> nodes() { return {"/controller/nodes"}; }
inline Address<NodeHandle> node(const std::string& name) { return {"/controller/nodes/" + name}; }

inline Address<PowerHandle> power() { return {"/controller/power"}; }
inline Address<ConfigurationHandle> configuration() { return {"/controller/configuration"}; }
inline Address<AftermathHandle> aftermath() { return {"/controller/aftermath"}; }
inline Address<AccountingHandle> accounting() { return {"/controller/accounting"}; }
inline Address<AuthorityHandle> authority() { return {"/controller/authority"}; }
inline Address<UsersHandle> users() { return {"/controller/users"}; }
inline Address<RegistryHandle> registry() { return {"/controller/registry"}; }
inline Address<DeskHandle> controller_desk() { return {"/controller/gateway"}; }
inline Address<HooksHandle> controller_hooks() { return {"/controller/programs"}; }
inline Address<SubmitFilterHandle> submit_filter() { return {"/controller/programs"}; }
inline Address<PowerProviderHandle> power_provider() { return {"/controller/programs"}; }

inline Address<SupervisorHandle> agent(const std::string& node) { return {"/agents/" + node}; }
inline Address<LauncherHandle> launcher(const std::string& node) {
  return {agent(node).path + "/launcher"};
}
inline Address<HooksHandle> hooks(const std::string& node) { return {agent(node).path + "/hooks"}; }
/// These two exist only on a daemon that has joined another. The uplink also stands for the
/// controller's desk.
inline Address<EntranceHandle> uplink(const std::string& node) {
  return {agent(node).path + "/uplink"};
}
inline Address<DeskHandle> node_desk(const std::string& node) {
  return {agent(node).path + "/gateway"};
}
inline Address<SessionHandle> session(const std::string& node) {
  return {agent(node).path + "/session"};
}
inline Address<ExecutorsHandle> executors(const std::string& node) {
  return {agent(node).path + "/executors"};
}
inline Address<ExecutorHandle> executor(const std::string& node, const AttemptId& attempt) {
  return {executors(node).path + '/' + to_text(attempt)};
}

}  // namespace at
}  // namespace troupe
