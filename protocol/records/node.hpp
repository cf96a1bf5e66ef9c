#pragma once

#include <variant>

#include "protocol/records/ids.hpp"
#include "protocol/records/resources.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

// A node is four small machines: what heartbeats show, its power, what the operator asked, and
// whether it can be trusted with work.
TROUPE_ENUM(Liveness, responding, unresponsive, absent)
TROUPE_ENUM(Power, on, booting, shutting_down, off)
TROUPE_ENUM(Intent, open, draining, drained)
TROUPE_ENUM(Health, ok, quarantined)

/// What a node says of itself when it joins.
struct NodeFacts {
  std::string name;
  Resources capacity;
  std::vector<std::string> features;
  /// Such as "arch" and "address". An attribute with several values has commas between them.
  std::map<std::string, std::string, std::less<>> attributes;
  std::vector<std::string> warnings;
  User runs_as;  ///< Its daemon's user. Unless that is root, it runs only that user's jobs.
  /// By index, like "a100"; empty where it is not known. `capacity` counts only "gpu" itself.
  std::vector<std::string> gpu_types;
  TROUPE_RECORD(NodeFacts, name, capacity, features, attributes, warnings, runs_as, gpu_types)
};

/// What the store keeps of a node.
struct NodeRecord {
  NodeFacts facts;
  bool has_joined = false;  ///< If not, it is only declared, and `facts` has just its name.
  Power power = Power::on;
  Intent intent = Intent::open;
  std::string drain_reason;
  std::optional<Instant> drain_deadline;
  bool power_down_asked = false;
  Health health = Health::ok;
  std::string quarantine_cause;  ///< Set until a probe passes.
  bool is_suspend_owed = false;  ///< It is silent, but its suspend program failed.
  Resources declared;            ///< Its size in the configuration when it last joined.
  TROUPE_RECORD(NodeRecord, facts, has_joined, power, intent, drain_reason, drain_deadline,
                power_down_asked, health, quarantine_cause, is_suspend_owed, declared)
};

/// A node as it is now.
struct NodeStatus {
  NodeRecord record;  ///< Its facts as the configuration amends them.
  Liveness liveness = Liveness::absent;
  bool in_session = false;
  /// Whether work may be sent there now, booting it if need be.
  bool schedulable = false;
  std::string detail;
  Instant since;
  std::string incarnation;
  std::string config_hash;
  std::vector<std::string> partitions;
  bool in_any_partition = true;  ///< The cluster has none.
  std::string pool;              ///< Its PowerPool, or empty.
  int32_t weight = 0;
  uint32_t failed_boots = 0;        ///< In a row.
  std::optional<Instant> deadline;  ///< Of the next step that `detail` names.
  Resources booked;                 ///< Filled in by the scheduler.
  TROUPE_RECORD(NodeStatus, record, liveness, in_session, schedulable, detail, since, incarnation,
                config_hash, partitions, in_any_partition, pool, weight, failed_boots, deadline,
                booked)

  bool is_ready() const { return schedulable && record.power == Power::on; }
};

// What an administrator can do to a node.
namespace node_command {

/// No new work. Past the deadline, the jobs still there are stopped as if the node were lost.
struct Drain {
  std::string reason;
  std::optional<Duration> deadline;
  TROUPE_RECORD(Drain, reason, deadline)
};

/// Undoes a drain, and lifts a quarantine for failed launches.
struct Resume {
  TROUPE_RECORD(Resume)
};

/// Its daemon is about to stop: no new work until it joins again, or is resumed.
struct Leave {
  TROUPE_RECORD(Leave)
};

struct PowerUp {
  TROUPE_RECORD(PowerUp)
};

/// Once its jobs have ended.
struct PowerDown {
  TROUPE_RECORD(PowerDown)
};

/// Its certificates are refused from now on. It may enrol again with a token.
struct Revoke {
  TROUPE_RECORD(Revoke)
};

/// Drops what is known of a node that is away. It stays listed only if it is declared.
struct Remove {
  TROUPE_RECORD(Remove)
};

/// Until its daemon restarts: debug, info, warning or error.
struct SetLogLevel {
  std::string level;
  TROUPE_RECORD(SetLogLevel, level)
};

using Any = std::variant<Drain, Resume, Leave, PowerUp, PowerDown, Revoke, Remove, SetLogLevel>;

}  // namespace node_command
}  // namespace troupe
