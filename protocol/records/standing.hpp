#pragma once

// What jobs and the scheduler tell each other.

#include "protocol/records/consumption.hpp"
#include "protocol/records/job.hpp"

namespace troupe {

/// A job's claim on the queue.
struct Claim {
  Demand demand;
  int32_t priority = 0;
  std::optional<Duration> time_limit;
  RangeSet ready;                    ///< The job's own id, or those of the elements that may start.
  std::vector<std::string> shunned;  ///< Nodes that have just failed it, and are its last choice.
  uint32_t uid = 0;
  Instant submitted_at;
  std::string reservation;
  TROUPE_RECORD(Claim, demand, priority, time_limit, ready, shunned, uid, submitted_at, reservation)
};

/// What a job's live attempt holds.
struct Holding {
  std::vector<Share> shares;
  Instant since;  ///< When its program started or, until then, when it was placed.
  std::optional<Duration> time_limit;
  std::map<std::string, int64_t, std::less<>> licenses;
  uint32_t attempt = 0;  ///< 0 while it is only on offer.
  std::optional<Instant> stopping_since;
  std::optional<Duration> grace;     ///< Of that stop.
  std::vector<std::string> circles;  ///< Those of its spreads.
  TROUPE_RECORD(Holding, shares, since, time_limit, licenses, attempt, stopping_since, grace,
                circles)
};

/// All that the scheduler needs of a job's record. Each replaces the last.
struct Standing {
  JobId job = 0;
  JobRef ref;
  uint64_t version = 0;
  uint64_t ticket = 0;
  bool ended = false;
  std::optional<Claim> claim;
  std::optional<Holding> holding;
  std::optional<uint32_t> max_running;  ///< Of an array.
  RangeSet unborn;                      ///< An array's elements that have no record.
  /// The job's actor has just started, so messages to it may have been lost.
  bool restarted = false;
  Association association;
  uint64_t units =
      0;  ///< How many unfinished jobs it counts as: for an array, the unstarted elements.
  TROUPE_RECORD(Standing, job, ref, version, ticket, ended, claim, holding, max_running, unborn,
                restarted, association, units)
};

Standing standing_of(const Job& job);

/// The spec's demand, held to the nodes of its partition.
Demand demand_of(const JobSpec& spec);
Association association_of(const JobSpec& spec, const User& owner);
/// The name under which that user's jobs in the spread's circle are counted.
std::string circle_of(const Spread& spread, uint32_t uid);
/// Each once.
std::vector<std::string> circles_of(const Demand& demand, uint32_t uid);

/// The scheduler needs an attempt's resources for another job. It may be repeated.
struct Preempt {
  uint32_t attempt = 0;
  StopRequest request;
  TROUPE_RECORD(Preempt, attempt, request)
};

/// What the scheduler tells a node that drains or saves power. Each replaces the last.
struct Occupancy {
  uint64_t serial = 0;  ///< Of the node's status that the scheduler has seen.
  bool idle = false;
  bool wanted = false;  ///< For a job in the queue, or to be kept warm.
  uint64_t uses = 0;    ///< Changes with each booking, however brief.
  TROUPE_RECORD(Occupancy, serial, idle, wanted, uses)
  bool operator==(const Occupancy&) const = default;
};

struct Placement {
  JobId job = 0;  ///< The job that gets the offer, or an element of it.
  std::vector<Share> shares;
  TROUPE_RECORD(Placement, job, shares)
};

/// Booked nodes. A job with this ticket always accepts them, and the scheduler takes them back only
/// once the ticket has changed, so an offer needs no answer and may be repeated.
struct Offer {
  uint64_t ticket = 0;
  uint64_t term = 0;  ///< Which start of the scheduler made it.
  std::vector<Placement> placements;
  TROUPE_RECORD(Offer, ticket, term, placements)
};

}  // namespace troupe
