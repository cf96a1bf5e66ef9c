#pragma once

// Every actor's interface, and where it lives.

#include "protocol/interfaces/messages.hpp"
#include "protocol/records/launcher_wire.hpp"

namespace troupe {

// clang-format off

/// Owns the database. Reads pass through the write queue, so they see every earlier commit.
using StoreHandle = Interface<
    Answers<Commit>,          // answered once on disk; commits that arrive together share a sync
    Answers<SaveNode>,
    Takes<Flush>,             // from itself: the end of a group of commits
    Answers<BeginTerm>,       // from now on, refuse commits that accept an earlier scheduler's offer
    Answers<LoadJob>,
    Answers<LoadPayload>,
    Answers<LoadUnfinished>,  // a page at a time
    Answers<LoadCensus>,      // what has become of an array's elements
    Answers<LoadFacts>,       // what has become of the jobs that a job depends on
    Answers<LoadNodes>>;

/// Answers users' queries on a connection of its own, so that polling cannot slow scheduling.
using ReaderHandle = Interface<
    Answers<FindJob>,
    Answers<FindJobs>,
    Answers<FindEvents>,
    Answers<Resolve>>;        // refuse unknown jobs, and name elements by array and index

/// The one writer of queue order and capacity.
using SchedulerHandle = Interface<
    Takes<Standing>,          // a job's record has changed
    Takes<NodeUpdate>,        // a node's status has changed
    Answers<Admit>,           // could any known nodes ever meet this demand?
    Answers<ExplainQueued>,   // the last decision on these jobs
    Answers<DescribeNodes>>;

/// Plans against a snapshot, and only proposes.
using EvaluationHandle = Interface<
    Answers<Evaluate>>;

/// One job's lifecycle, and the only writer of its record.
using JobHandle = Interface<
    Answers<NewJob>,          // its first message, answered once the job is on disk
    Answers<Act>,             // a user's command, answered once its events are on disk
    Takes<Offer>,             // nodes are booked for it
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
    Takes<Order>,             // from a job, to pass on
    Takes<RollCall>,          // tell a new scheduler your status
    Answers<FetchOutput>>;

/// Supervises the node actors.
using NodesHandle = Interface<
    Takes<Join>,
    Takes<RollCall>>;

/// A node's end of its session: heartbeats and reconciliation.
using SessionHandle = Interface<
    Takes<Joined>,
    Takes<ToNode>,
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

inline Address<SupervisorHandle> agent(const std::string& node) { return {"/agents/" + node}; }
inline Address<LauncherHandle> launcher(const std::string& node) {
  return {agent(node).path + "/launcher"};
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
