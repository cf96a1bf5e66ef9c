#pragma once

// Messages that stay within a daemon. The catalogue says who takes each, and what for.

#include <caf/actor.hpp>

#include "protocol/interfaces/vocabulary.hpp"
#include "protocol/records/api.hpp"
#include "protocol/records/link.hpp"
#include "protocol/records/site_programs.hpp"
#include "protocol/records/standing.hpp"

namespace troupe {

// ---- To the scheduler

struct NodeUpdate {
  NodeStatus status;
  bool resync = false;  ///< The jobs on it should repeat their orders.
  uint64_t serial = 0;  ///< Changes when it opens or closes for work; see Occupancy.
  bool removed = false;
  TROUPE_MESSAGE(NodeUpdate)
};

struct Admit {
  using Answer = Result<api::Done>;
  Demand demand;
  uint32_t uid = 0;
  Association association;
  uint64_t units = 0;  ///< The jobs that it would add to the queue.
  bool may_fit_nowhere = false;
  TROUPE_MESSAGE(Admit)
};

struct Explanations {
  std::vector<std::optional<Wait>> waits;  ///< One for each job; empty if it is not queued.
  TROUPE_MESSAGE(Explanations)
};

struct ExplainQueued {
  using Answer = Explanations;
  std::vector<JobId> jobs;
  /// `forecast` is worth a plan that reaches further than the real one.
  enum class Depth { reason, words, forecast } depth = Depth::words;
  TROUPE_MESSAGE(ExplainQueued)
};

struct DescribeNodes {
  using Answer = Result<api::NodeList>;
  TROUPE_MESSAGE(DescribeNodes)
};

struct DescribeUsage {
  using Answer = Result<api::UsageReport>;
  TROUPE_MESSAGE(DescribeUsage)
};

struct QueueCounts {
  std::vector<JobCount> by_reason;
  TROUPE_MESSAGE(QueueCounts)
};

struct CountQueued {
  using Answer = Result<QueueCounts>;
  TROUPE_MESSAGE(CountQueued)
};

struct DescribeEvaluations {
  using Answer = Result<api::EvaluationList>;
  TROUPE_MESSAGE(DescribeEvaluations)
};

/// Replaces what the scheduler knows of these users.
struct HistoryUpdate {
  std::map<std::string, UserHistory, std::less<>> users;
  TROUPE_MESSAGE(HistoryUpdate)
};

struct Snapshot;
struct Plan;

struct Proposed {
  std::shared_ptr<const Plan> plan;
  TROUPE_MESSAGE(Proposed)
};

struct Evaluate {
  using Answer = Proposed;
  std::shared_ptr<const Snapshot> snapshot;
  TROUPE_MESSAGE(Evaluate)
};

// ---- To jobs and their supervisor

struct NewJob {
  using Answer = Result<api::Accepted>;
  User owner;
  std::shared_ptr<api::Submit> request;
  TROUPE_MESSAGE(NewJob)
};

struct Act {
  using Answer = Result<api::Done>;
  JobId job = 0;
  std::optional<JobId> element;  ///< If `job` is an array and only one element is meant.
  std::string by;
  command::Any command;
  TROUPE_MESSAGE(Act)
};

struct ActOnMany {
  using Answer = Result<api::Done>;
  std::optional<RangeSet> jobs;  ///< If unset, every unfinished job.
  std::string by;
  command::Any command;
  bool is_single = false;  ///< One job was meant, so its answer counts, whatever it is.
  TROUPE_MESSAGE(ActOnMany)
};

struct StartElements {
  std::vector<Job> newborn;
  RangeSet recorded;  ///< Started from the store, unless they have actors already.
  TROUPE_MESSAGE(StartElements)
};

struct Watch {
  std::string watcher;  ///< The path of an actor that takes JobNews.
  JobRef job;
  bool elements_too = false;
  TROUPE_MESSAGE(Watch)
};

struct Explained {
  uint64_t version = 0;
  Wait wait;
  TROUPE_MESSAGE(Explained)
};

struct Explain {
  using Answer = Explained;
  TROUPE_MESSAGE(Explain)
};

struct Probe {
  using Answer = Result<api::Done>;
  TROUPE_MESSAGE(Probe)
};

// ---- To nodes and their agents

struct Join {
  Hello hello;
  caf::actor session;
  TROUPE_MESSAGE(Join)
};

struct Joined {
  uint64_t session = 0;
  caf::actor node;
  Welcome welcome;
  TROUPE_MESSAGE(Joined)
};

struct RollCall {
  TROUPE_MESSAGE(RollCall)
};

struct CommandNode {
  using Answer = Result<api::Done>;
  std::string by;
  node_command::Any command;
  TROUPE_MESSAGE(CommandNode)
};

struct FetchOutput {
  using Answer = Result<OutputChunk>;
  OutputQuery query;
  TROUPE_MESSAGE(FetchOutput)
};

struct PassToStep {
  using Answer = Result<ReturnDelivery>;
  Delivery delivery;
  TROUPE_MESSAGE(PassToStep)
};

struct Reconcile {
  std::vector<AttemptId> in_spool;
  TROUPE_MESSAGE(Reconcile)
};

struct SessionClosed {
  uint64_t session = 0;
  std::string cause;
  TROUPE_MESSAGE(SessionClosed)
};

struct RemoteCall {
  using Answer = api::Response;
  User user;
  api::Request request;
  TROUPE_MESSAGE(RemoteCall)
};

// ---- To and from the configuration's keeper

struct Configure {
  using Answer = Result<api::Done>;
  std::shared_ptr<const ClusterConfig> config;
  TROUPE_MESSAGE(Configure)
};

struct Reconfigured {
  TROUPE_MESSAGE(Reconfigured)
};

// ---- To the followers of attempts' ends

struct AttemptOver {
  TROUPE_MESSAGE(AttemptOver)
};

// ---- To the authority

struct NewToken {
  using Answer = Result<api::Token>;
  api::IssueToken request;
  TROUPE_MESSAGE(NewToken)
};

struct RevokeNode {
  using Answer = Result<api::Done>;
  std::string node;
  TROUPE_MESSAGE(RevokeNode)
};

// ---- To the keepers of users' tokens and registrations

/// A user's request, for an actor that applies the rules of access itself.
template <class Request>
struct OnBehalf {
  using Answer = Result<typename Request::Answer>;
  static constexpr std::string_view record_name = Request::record_name;
  User user;
  bool is_admin = false;
  Request request;
};

struct LookUpUser {
  using Answer = Result<User>;
  std::string name;
  TROUPE_MESSAGE(LookUpUser)
};

// ---- To a site's programs

struct RunHook {
  using Answer = HookResult;
  Hook hook = Hook::prolog;
  std::optional<HookedAttempt> attempt;
  TROUPE_MESSAGE(RunHook)
};

struct KillHook {
  Hook hook = Hook::prolog;
  AttemptId attempt;
  TROUPE_MESSAGE(KillHook)
};

struct Vetted {
  JobSpec spec;
  std::vector<std::string> warnings;
  TROUPE_MESSAGE(Vetted)
};

struct Vet {
  using Answer = Result<Vetted>;
  User owner;
  std::shared_ptr<const api::Submit> request;
  TROUPE_MESSAGE(Vet)
};

struct SwitchPower {
  using Answer = HookResult;
  std::string pool;
  PowerAction action = PowerAction::resume;
  std::vector<std::string> nodes;
  TROUPE_MESSAGE(SwitchPower)
};

}  // namespace troupe
