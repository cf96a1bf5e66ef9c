#pragma once

// A job's lifecycle as a plain function: a machine and an input give a new machine, events to
// record, and effects to carry out once the events are on disk.

#include "protocol/records/api.hpp"
#include "protocol/records/link.hpp"
#include "protocol/records/news.hpp"
#include "protocol/records/standing.hpp"
#include "protocol/records/stored.hpp"

namespace troupe {

// `begin`: look at the clock again. `progress`: a node should have answered by now.
// `steps`: a tick of the clock by which steps wait for nodes.
TROUPE_ENUM(JobDeadline, begin, progress, steps)

/// How one dependency term stands for the job's units: the job itself, or an array's elements.
struct TermProgress {
  RangeSet met;
  RangeSet impossible;
  std::optional<Instant> not_before;  ///< Until then, `met` does not count.
  std::string obstacle;               ///< Why it is impossible.
  std::optional<JobRef> watched;
  TROUPE_RECORD(TermProgress, met, impossible, not_before, obstacle, watched)
};

/// What has been heard of an unfinished job step. Its nodes repeat it until the step has ended.
struct StepProgress {
  uint32_t number = 0;
  std::vector<StepPhase> phases;  ///< In the order of its shares.
  /// What is left of the time in which its nodes must accept it, or end it after a stop.
  std::optional<Duration> patience;

  // Of the nodes on which it has ended.
  std::optional<Outcome> worst;
  std::optional<Instant> ended_at;
  Usage usage;
  TROUPE_RECORD(StepProgress, number, phases, patience, worst, ended_at, usage)
};

/// The record, and what its actor knows besides. All but the record may be lost at any time.
struct JobMachine {
  Job job;
  /// Applied already, but not worth a write of their own.
  std::vector<JobEvent> unsaved;

  /// How far each of the live attempt's nodes is known to have come, in the order of its shares.
  std::vector<StepPhase> phases;
  /// Whether the attempt's user code may have been started. After a restart, it may.
  bool go_possible = true;
  /// Whether the attempt's node may have been given another time limit than the record's.
  bool limit_may_differ = true;
  bool is_ticking = false;  ///< JobDeadline::steps is armed.
  std::vector<StepProgress> steps;
  RangeSet unfinished_elements;
  std::vector<TermProgress> terms;

  /// While either is set, the next input must be the store's answer.
  bool needs_census = false;
  bool needs_facts = false;
  TROUPE_RECORD(JobMachine, job, unsaved, phases, go_possible, limit_may_differ, is_ticking, steps,
                unfinished_elements, terms, needs_census, needs_facts)
};

namespace input {

struct Submit {};

/// The actor has started, with the stored record.
struct Recover {
  bool newborn = false;  ///< An element whose attempt no node has heard of.
};

/// The job keeps crashing its actor.
struct Condemn {
  std::string cause;
};

struct Command {
  std::optional<JobId> element;
  std::string by;
  command::Any what;
};

struct News {
  std::vector<JobNews> items;
};

struct Facts {
  std::vector<DependencyFact> facts;
};

using Any = std::variant<Submit, Recover, Condemn, Command, Offer, Preempt, NodeReport, NodeLost,
                         Resync, JobDeadline, News, Facts, ElementCensus>;

}  // namespace input

namespace effect {

struct Send {
  std::string node;
  Order order;
};

/// Fetch the payload, and tell the attempt's nodes to prepare.
struct Prepare {};

struct Arm {
  JobDeadline deadline;
  Duration delay;
};

struct Watch {
  JobRef job;
  bool elements_too = false;
};

/// See that these elements have actors.
struct StartElements {
  RangeSet elements;
};

struct Forward {
  RangeSet elements;
  std::string by;
  command::Any command;
  bool answers = false;  ///< The user's answer is theirs, and waits for them.
  bool is_single = false;
};

/// An attempt has ended, for those who follow such events.
struct AnnounceEnd {};

using Any = std::variant<Send, Prepare, AnnounceEnd, Arm, Watch, StartElements, Forward>;

}  // namespace effect

/// The handling of one input.
struct Turn {
  JobMachine machine;
  Instant now;
  std::shared_ptr<const ClusterConfig> config;
  const ClusterIdentity& cluster;

  bool must_save = false;
  std::vector<JobWrite> newborn;  ///< Elements to write along with the array.
  std::vector<effect::Any> effects;
  Result<api::Done> answer;  ///< To a command.

  const Job& job() const { return machine.job; }
  /// Applies an event, which must be on disk before any effect happens.
  void record(event::Any what) { record(std::move(what), now); }
  void record(event::Any what, Instant at);
  /// Applies an event that can wait for the next write.
  void note(event::Any what);
  void refuse(RefusalKind kind, const std::string& problem);

  /// What to write. It moves the machine on to the version that the write makes.
  Change take_change();
};

void handle(Turn& turn, const input::Any& input);

}  // namespace troupe
