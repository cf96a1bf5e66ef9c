#pragma once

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
  std::map<std::string, std::string, std::less<>> attributes;
  std::vector<std::string> warnings;
  TROUPE_RECORD(NodeFacts, name, capacity, features, attributes, warnings)
  bool operator==(const NodeFacts&) const = default;
};

/// What the store keeps of a node.
struct NodeRecord {
  NodeFacts facts;
  Power power = Power::on;
  Intent intent = Intent::open;
  Health health = Health::ok;
  TROUPE_RECORD(NodeRecord, facts, power, intent, health)
};

/// A node as it is now.
struct NodeStatus {
  NodeRecord record;
  Liveness liveness = Liveness::absent;
  bool schedulable = false;
  std::string detail;
  Instant since;
  std::string incarnation;
  std::string config_hash;
  Resources booked;  ///< Filled in by the scheduler.
  TROUPE_RECORD(NodeStatus, record, liveness, schedulable, detail, since, incarnation, config_hash,
                booked)
};

}  // namespace troupe
