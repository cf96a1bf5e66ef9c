#pragma once

// What users can ask of a daemon. Each request names its answer; any may get a Refusal instead.

#include "protocol/records/actor_status.hpp"
#include "protocol/records/bearer.hpp"
#include "protocol/records/cluster_config.hpp"
#include "protocol/records/consumption.hpp"
#include "protocol/records/event.hpp"
#include "protocol/records/feed.hpp"
#include "protocol/records/job_line.hpp"
#include "protocol/records/launch.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/metrics.hpp"
#include "protocol/records/node.hpp"
#include "protocol/records/refusal.hpp"
#include "protocol/records/registration.hpp"
#include "protocol/records/wait.hpp"

namespace troupe::api {

struct Done {
  std::string note;  ///< Worth telling the user, as that there was nothing to do.
  TROUPE_RECORD(Done, note)
};

struct DaemonInfo {
  std::string version;
  int32_t pid = 0;
  ClusterIdentity cluster;
  ClusterConfig config;
  bool is_controller = true;
  std::optional<std::string> node;
  std::string http_url;  ///< Empty unless it serves HTTP.
  TROUPE_RECORD(DaemonInfo, version, pid, cluster, config, is_controller, node, http_url)
};

struct Accepted {
  JobId id = 0;
  std::vector<std::string> warnings;
  TROUPE_RECORD(Accepted, id, warnings)
};

struct JobView {
  Job job;
  Wait wait;
  std::optional<ArrayTally> tally;  ///< For an array: all its elements, unstarted ones too.
  /// Only from ShowJob, and only for the owner and administrators.
  std::vector<Task> tasks;
  TROUPE_RECORD(JobView, job, wait, tally, tasks)

  JobLine line() const { return line_of(job, wait.reason, tally); }
};

/// Pages are in ascending order. While `next` is set, ask again with it as `after`.
struct JobPage {
  std::vector<JobView> jobs;
  std::optional<JobId> next;
  std::vector<JobLine> lines;  ///< In place of `jobs`; see `ListJobs::as_lines`.
  TROUPE_RECORD(JobPage, jobs, next, lines)
};

struct EventPage {
  std::vector<JobEvent> events;
  std::optional<uint64_t> next;
  TROUPE_RECORD(EventPage, events, next)
};

struct ActorPage {
  std::vector<ActorSummary> actors;
  std::optional<std::string> next;
  uint64_t matching = 0;  ///< In any order but by path: how many there are in all.
  TROUPE_RECORD(ActorPage, actors, next, matching)
};

struct NodeList {
  std::vector<NodeStatus> nodes;
  TROUPE_RECORD(NodeList, nodes)
};

struct Ping {
  using Answer = DaemonInfo;
  TROUPE_RECORD(Ping)
};

/// Answered once the job is on disk. The same user and key give the same job.
struct Submit {
  using Answer = Accepted;
  JobSpec spec;
  Payload payload;
  std::string key;
  bool is_trial = false;  ///< It is checked like any other, but no job is made, and the id is 0.
  bool may_fit_nowhere = false;  ///< It is accepted even if no known node could run it.
  std::string user;              ///< Whose job it is to be. Only an administrator may name another.
  TROUPE_RECORD(Submit, spec, payload, key, is_trial, may_fit_nowhere, user)
};

struct Act {
  using Answer = Done;
  JobRef job;
  command::Any command;
  TROUPE_RECORD(Act, job, command)
};

/// An array is one entry.
struct ListJobs {
  using Answer = JobPage;
  bool ended_too = false;
  std::optional<std::string> user;  ///< A name, or a uid.
  std::optional<std::string> name;
  std::vector<JobState> states;      ///< Empty: any.
  std::optional<JobId> elements_of;  ///< Instead, this array's elements that have records.
  JobId after = 0;
  uint32_t limit = limits::page_entries;
  /// Instead, the jobs and elements whose live attempts hold a part of this node.
  std::optional<std::string> node;
  bool elements_too = false;  ///< Each array is followed by its elements that have records.
  /// The unfinished jobs, and those that ended at this time or later. It costs what it lists.
  std::optional<Instant> ended_since;
  std::vector<JobId> ids;  ///< In place of all the rest but `after`: those of these that exist.
  bool as_lines = false;   ///< Far cheaper. An older daemon gives whole jobs all the same.
  TROUPE_RECORD(ListJobs, ended_too, user, name, states, elements_of, after, limit, node,
                elements_too, ended_since, ids, as_lines)
};

struct ShowJob {
  using Answer = JobView;
  JobRef job;
  TROUPE_RECORD(ShowJob, job)
};

/// Answered when the job has ended or, if `seen_version` is set, has another version; at the
/// latest after `patience`, which is cut to a few seconds. The view's `wait` may be empty.
struct AwaitJob {
  using Answer = JobView;
  JobRef job;
  std::optional<uint64_t> seen_version;
  Duration patience{};
  TROUPE_RECORD(AwaitJob, job, seen_version, patience)
};

struct StepView {
  AttemptId attempt;
  JobStep step;
  TROUPE_RECORD(StepView, attempt, step)
};

/// The step that a command::StartStep with this key made. Answered when it is in another state than
/// `seen`; at the latest after `patience`, which is cut to a few seconds.
struct AwaitStep {
  using Answer = StepView;
  JobRef job;
  std::string key;
  std::optional<StepState> seen;
  Duration patience{};
  TROUPE_RECORD(AwaitStep, job, key, seen, patience)
};

/// For the step's owner and administrators. It goes to that node's daemon, by way of the controller
/// only if it must. Its patience is cut to a few seconds, and its `uid` filled in.
struct Exchange {
  using Answer = ReturnDelivery;
  std::string node;
  Delivery delivery;
  TROUPE_RECORD(Exchange, node, delivery)
};

struct ListEvents {
  using Answer = EventPage;
  JobRef job;
  uint64_t after = 0;
  TROUPE_RECORD(ListEvents, job, after)
};

/// Reads the file or kept stream of an attempt. Empty if the attempt has not started a process.
struct ReadOutput {
  using Answer = OutputChunk;
  JobRef job;
  uint32_t attempt = 0;
  OutputStream stream = OutputStream::out;
  uint64_t offset = 0;
  /// The job waits for such a reader, and the node may release all that lies before `offset`.
  bool consumes = false;
  TROUPE_RECORD(ReadOutput, job, attempt, stream, offset, consumes)
};

/// Looks into the folder of an attempt with the group executor, with its owner's rights.
struct ReadFolder {
  using Answer = OutputChunk;
  AttemptId attempt;
  FolderQuery query;
  uint64_t offset = 0;
  uint32_t max_bytes = limits::output_chunk_bytes;
  TROUPE_RECORD(ReadFolder, attempt, query, offset, max_bytes)
};

/// The events of all jobs and nodes. If there are none yet it is answered when there may be, or a
/// registration has changed; at the latest after `patience`, which is cut to a few seconds.
struct FollowEvents {
  using Answer = FeedPage;
  std::optional<uint64_t> after;          ///< Unset: none, only how far they go.
  uint32_t limit = limits::page_entries;  ///< Zero: none, only how far they go once they go on.
  Duration patience{};
  TROUPE_RECORD(FollowEvents, after, limit, patience)
};

struct ListNodes {
  using Answer = NodeList;
  TROUPE_RECORD(ListNodes)
};

struct ActOnNode {
  using Answer = Done;
  std::string node;
  node_command::Any command;
  TROUPE_RECORD(ActOnNode, node, command)
};

struct Token {
  std::string text;
  Instant expires_at;
  TROUPE_RECORD(Token, text, expires_at)
};

/// A token that enrols any number of nodes until it expires.
struct IssueToken {
  using Answer = Token;
  std::vector<std::string> names;  ///< Empty: any.
  Duration lifetime = std::chrono::hours{24};
  TROUPE_RECORD(IssueToken, names, lifetime)
};

/// Answered once it is on disk and in force on the controller; nodes follow.
struct ApplyConfig {
  using Answer = Done;
  ClusterConfig config;
  TROUPE_RECORD(ApplyConfig, config)
};

struct UsageReport {
  std::vector<UsageRow> rows;  ///< Each account is followed by its users, then by those below it.
  TROUPE_RECORD(UsageReport, rows)
};

struct ShowUsage {
  using Answer = UsageReport;
  TROUPE_RECORD(ShowUsage)
};

struct ListActors {
  using Answer = ActorPage;
  std::optional<std::string> kind;
  std::optional<std::string> node;
  std::string after;
  std::optional<std::string> parent;    ///< Only the children of the actor at this path.
  std::string containing;               ///< In its path, kind or state.
  bool only_troubled = false;           ///< Faulty or overdue.
  ActorOrder order = ActorOrder::path;  ///< With any other, there is only one page.
  uint32_t limit = limits::page_entries;
  TROUPE_RECORD(ListActors, kind, node, after, parent, containing, only_troubled, order, limit)
};

struct ShowActor {
  using Answer = ActorDetail;
  std::string path;
  TROUPE_RECORD(ShowActor, path)
};

struct ActorTrace {
  std::vector<TracedMessage> messages;  ///< A gap in their numbers is what the reader has missed.
  TROUPE_RECORD(ActorTrace, messages)
};

/// Answered at once. The actor is traced until a few seconds after the last of these.
struct TraceActor {
  using Answer = ActorTrace;
  std::string path;
  uint64_t after = 0;
  TROUPE_RECORD(TraceActor, path, after)
};

struct ShowMetrics {
  using Answer = Metrics;
  TROUPE_RECORD(ShowMetrics)
};

struct EvaluationList {
  std::vector<EvaluationSummary> evaluations;  ///< The latest, oldest first.
  std::vector<WaitingShape> waiting;           ///< Those with the oldest jobs.
  TROUPE_RECORD(EvaluationList, evaluations, waiting)
};

struct ListEvaluations {
  using Answer = EvaluationList;
  TROUPE_RECORD(ListEvaluations)
};

struct ExtensionReply {
  std::string text;
  int32_t exit_code = 0;
  TROUPE_RECORD(ExtensionReply, text, exit_code)
};

struct CallExtension {
  using Answer = ExtensionReply;
  std::string name;
  std::optional<std::string> node;  ///< Unset: the controller's.
  std::vector<std::string> arguments;
  TROUPE_RECORD(CallExtension, name, node, arguments)
};

struct NewBearer {
  std::string token;  ///< Given only this once.
  Bearer bearer;
  std::string http_url;  ///< The controller's, or empty.
  TROUPE_RECORD(NewBearer, token, bearer, http_url)
};

/// A token for the HTTP API.
struct CreateBearer {
  using Answer = NewBearer;
  std::string label;
  Duration lifetime = std::chrono::days{30};
  std::string user;  ///< Empty: the caller. Only an administrator may name another.
  bool is_for_shell = false;
  bool needs_http = false;  ///< Refuse it unless the controller serves HTTP.
  TROUPE_RECORD(CreateBearer, label, lifetime, user, is_for_shell, needs_http)
};

struct BearerList {
  std::vector<Bearer> bearers;
  TROUPE_RECORD(BearerList, bearers)
};

/// The caller's, or for an administrator everybody's.
struct ListBearers {
  using Answer = BearerList;
  TROUPE_RECORD(ListBearers)
};

struct RevokeBearer {
  using Answer = Done;
  std::string id;
  TROUPE_RECORD(RevokeBearer, id)
};

struct Identity {
  Bearer bearer;
  bool is_admin = false;
  TROUPE_RECORD(Identity, bearer, is_admin)
};

/// Whom a token stands for. Who asks does not matter.
struct Authenticate {
  using Answer = Identity;
  std::string token;
  TROUPE_RECORD(Authenticate, token)
};

/// Refused as in the wrong state unless `index` is the stored one, or 0 for a new name. With a
/// source, the caller becomes its owner.
struct SaveRegistration {
  using Answer = Registration;
  Registration registration;
  std::optional<RegisteredSource> source;
  bool is_trial = false;  ///< It is only checked.
  TROUPE_RECORD(SaveRegistration, registration, source, is_trial)
};

struct RegistrationPage {
  std::vector<Registration> registrations;
  std::optional<std::string> next;
  TROUPE_RECORD(RegistrationPage, registrations, next)
};

/// By name.
struct ListRegistrations {
  using Answer = RegistrationPage;
  std::string prefix;
  std::string after;
  uint32_t limit = limits::page_entries;
  std::optional<uint64_t> number;  ///< Instead, just this one.
  TROUPE_RECORD(ListRegistrations, prefix, after, limit, number)
};

struct ReadSource {
  using Answer = RegisteredSource;
  std::string name;
  uint64_t version = 0;
  TROUPE_RECORD(ReadSource, name, version)
};

struct CrashActor {
  using Answer = Done;
  std::string path;
  TROUPE_RECORD(CrashActor, path)
};

/// Cancels every unfinished job. Answered once they have been told, not once they have ended.
struct CancelAll {
  using Answer = Done;
  std::optional<std::string> node;  ///< Only those that hold a part of this node.
  TROUPE_RECORD(CancelAll, node)
};

/// The daemon exits after answering, or before. Running jobs go on.
struct Shutdown {
  using Answer = Done;
  TROUPE_RECORD(Shutdown)
};

using Request =
    std::variant<Ping, Submit, Act, ListJobs, ShowJob, AwaitJob, ListEvents, ReadOutput, ListNodes,
                 ListActors, ShowActor, CrashActor, CancelAll, Shutdown, ActOnNode, IssueToken,
                 ApplyConfig, ShowUsage, AwaitStep, Exchange, ReadFolder, FollowEvents, TraceActor,
                 ShowMetrics, ListEvaluations, CallExtension, CreateBearer, ListBearers,
                 RevokeBearer, Authenticate, SaveRegistration, ListRegistrations, ReadSource>;

using Response =
    std::variant<Refusal, Done, DaemonInfo, Accepted, JobView, JobPage, EventPage, OutputChunk,
                 NodeList, ActorPage, ActorDetail, Token, UsageReport, StepView, ReturnDelivery,
                 FeedPage, ActorTrace, Metrics, EvaluationList, ExtensionReply, NewBearer,
                 BearerList, Identity, Registration, RegistrationPage, RegisteredSource>;

}  // namespace troupe::api
