#pragma once

#include "actors/scheduling/ledger.hpp"
#include "actors/scheduling/queue.hpp"
#include "protocol/records/wait.hpp"

namespace troupe {

/// All that an evaluation reads. The scheduler lends its own, and leaves it unchanged meanwhile.
struct Snapshot {
  Ledger ledger;
  Queue queue;
};

struct Proposal {
  JobId job = 0;
  uint64_t ticket = 0;
  Placement placement;
};

/// The start that later jobs may not delay.
struct Reservation {
  JobId job = 0;
  JobRef ref;
  std::optional<Instant> at;  ///< Unknown if it waits for a job without a time limit.
};

struct Plan {
  std::vector<Proposal> proposals;
  std::unordered_map<ShapeId, WaitReason> verdicts;  ///< Why the rest of each shape must wait.
  std::optional<Reservation> reservation;
  /// The jobs that will start once nodes have booted, with one of those nodes each.
  std::unordered_map<JobId, std::string> awaiting_boot;
  std::set<std::string> wanted;  ///< The nodes that those jobs will use.
  bool cut_short = false;        ///< More may fit.
};

/// One pass in queue order. The first job that must wait for resources gets a reservation, and
/// later ones start only if they leave it whole. A job that fits only with nodes that are off or
/// booting holds its place on them, so no more are booted than the queue can use.
Plan evaluate(const Snapshot& snapshot, Instant now);

}  // namespace troupe
