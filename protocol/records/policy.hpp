#pragma once

// A site's scheduling policy, as the cluster file gives it.

#include <map>
#include <string>
#include <vector>

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

// Which jobs may pass one that waits: none; any that delay no reservation, in queue order; the
// same, shortest first; the same, going by their users' last two run times rather than by limits.
TROUPE_ENUM(Backfill, none, easy, shortest, predictive)
// Whether the fullest or the emptiest node is tried first.
TROUPE_ENUM(Packing, pack, spread)

struct SchedulingPolicy {
  Backfill backfill = Backfill::shortest;
  uint32_t backfill_reservations = 1;  ///< In each partition.
  Packing placement = Packing::pack;
  TROUPE_RECORD(SchedulingPolicy, backfill, backfill_reservations, placement)
};

struct PriorityPolicy {
  int32_t age = 0;  ///< Points for having waited `max_age`.
  Duration max_age = std::chrono::days{7};
  int32_t fair_share = 0;  ///< Points for the user who is furthest below their share.
  Duration half_life = std::chrono::days{7};
  TROUPE_RECORD(PriorityPolicy, age, max_age, fair_share, half_life)
};

/// On some set of jobs. An array counts as its elements.
struct Limits {
  std::optional<int64_t> running_jobs;
  std::optional<int64_t> queued_jobs;  ///< Unfinished ones, running or not.
  // Booked at one time, by all of them together.
  std::optional<int64_t> cpus;
  std::optional<int64_t> memory_bytes;
  std::optional<int64_t> gpus;
  std::optional<Duration> max_time;  ///< Of each.
  TROUPE_RECORD(Limits, running_jobs, queued_jobs, cpus, memory_bytes, gpus, max_time)
};

struct UserPolicy {
  uint32_t shares = 1;  ///< Among the others in whichever account the user works.
  std::string account;  ///< The default, or empty.
  Limits limits;
  TROUPE_RECORD(UserPolicy, shares, account, limits)
};

struct Account {
  std::string parent;  ///< Empty at the top. There are no circles.
  uint32_t shares = 1;
  std::vector<std::string> users;  ///< Who may use it. Empty: anyone.
  Limits limits;                   ///< On its own jobs and those of the accounts below it.
  TROUPE_RECORD(Account, parent, shares, users, limits)
};

TROUPE_ENUM(OnPreempt, requeue, cancel)

/// What a QOS and a partition have in common.
struct ServiceClass {
  int32_t priority = 0;  ///< Points.
  Limits limits;
  Limits per_user;
  /// Others of its kind, whose jobs its own may stop. There are no circles.
  std::vector<std::string> preempts;
  // For its own jobs, when they are stopped so.
  OnPreempt on_preempt = OnPreempt::requeue;
  std::optional<Duration> grace;  ///< From TERM to KILL. Unset: `[timeouts] kill`.
  TROUPE_RECORD(ServiceClass, priority, limits, per_user, preempts, on_preempt, grace)
};

struct Qos {
  bool is_default = false;         ///< At most one is.
  std::vector<std::string> users;  ///< Who may use it. Empty: anyone.
  ServiceClass service;
  TROUPE_RECORD(Qos, is_default, users, service)
};

/// Nodes set aside for a time. Without users and accounts, it is for maintenance.
struct AdvanceReservation {
  bool all_nodes = true;
  std::vector<std::string> nodes;  ///< Otherwise these: expanded and sorted.
  Instant start;
  Instant end;
  std::vector<std::string> users;
  std::vector<std::string> accounts;
  TROUPE_RECORD(AdvanceReservation, all_nodes, nodes, start, end, users, accounts)
};

}  // namespace troupe
