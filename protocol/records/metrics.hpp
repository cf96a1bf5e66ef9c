#pragma once

// What the controller has measured since its daemon started.

#include <array>
#include <map>
#include <vector>

#include "protocol/records/ids.hpp"
#include "protocol/records/outcome.hpp"
#include "protocol/records/wait.hpp"

namespace troupe {

struct Histogram {
  /// In microseconds.
  static constexpr auto bounds = std::to_array<int64_t>(
      {100, 300, 1'000, 3'000, 10'000, 30'000, 100'000, 300'000, 1'000'000, 3'000'000, 10'000'000,
       30'000'000, 100'000'000, 300'000'000, 1'000'000'000, 10'000'000'000, 100'000'000'000});

  /// How many were no longer than each bound, but longer than the one before; then the rest.
  std::vector<uint64_t> counts = std::vector<uint64_t>(bounds.size() + 1);
  uint64_t count = 0;
  Duration seconds{};
  TROUPE_RECORD(Histogram, counts, count, seconds)

  void add(Duration took) {
    size_t bucket = 0;
    while (bucket < bounds.size() && took.count() > bounds[bucket]) ++bucket;
    ++counts[bucket];
    ++count;
    seconds += took;
  }
};

/// An array counts by its elements.
struct JobCount {
  JobState state = JobState::pending;
  std::optional<WaitReason> reason;
  uint64_t jobs = 0;
  TROUPE_RECORD(JobCount, state, reason, jobs)
};

/// The actors of one kind, in sum.
struct KindMeasures {
  std::string kind;
  uint64_t actors = 0;
  uint64_t mailbox = 0;
  uint64_t processed = 0;
  uint64_t restarts = 0;
  Duration busy_seconds{};
  TROUPE_RECORD(KindMeasures, kind, actors, mailbox, processed, restarts, busy_seconds)
};

struct Metrics {
  Instant at;
  std::vector<JobCount> unfinished;
  uint64_t submitted = 0;
  std::map<std::string, uint64_t, std::less<>> jobs_ended;      ///< By state.
  std::map<std::string, uint64_t, std::less<>> attempts_ended;  ///< The same.
  uint64_t node_faults = 0;                                     ///< Attempts ended by them.
  Duration longest_start_seconds{};                             ///< Of the jobs now starting.
  std::map<std::string, Histogram, std::less<>> stages;         ///< By Stage.
  Histogram start_latency;  ///< From an attempt's placement until its program runs.
  Histogram evaluations;
  Histogram commits;
  std::vector<KindMeasures> actors;
  TROUPE_RECORD(Metrics, at, unfinished, submitted, jobs_ended, attempts_ended, node_faults,
                longest_start_seconds, stages, start_latency, evaluations, commits, actors)
};

/// What one pass of the scheduler has decided.
struct EvaluationSummary {
  uint64_t number = 0;
  Instant at;
  Duration seconds{};
  uint64_t placed = 0;
  uint64_t reserved = 0;
  uint64_t preempting = 0;
  uint64_t awaiting_boot = 0;
  std::map<std::string, uint64_t, std::less<>> shapes_waiting;  ///< By WaitReason.
  TROUPE_RECORD(EvaluationSummary, number, at, seconds, placed, reserved, preempting, awaiting_boot,
                shapes_waiting)
};

/// The jobs that ask for the same thing on the same terms, and why the latest pass left them.
struct WaitingShape {
  JobRef first;
  std::string user;
  uint64_t jobs = 0;
  Wait wait;  ///< The first job's. Its detail counts the nodes that each requirement rules out.
  TROUPE_RECORD(WaitingShape, first, user, jobs, wait)
};

}  // namespace troupe
