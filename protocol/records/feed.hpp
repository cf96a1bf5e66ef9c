#pragma once

// All that happens in a cluster, in the order in which it was recorded.

#include "protocol/records/event.hpp"
#include "protocol/records/node.hpp"

namespace troupe {

/// A node as it stands after a change, and after each start of its actor.
struct NodeEvent {
  Instant at;
  std::string node;
  Liveness liveness = Liveness::absent;
  Power power = Power::on;
  Intent intent = Intent::open;
  Health health = Health::ok;
  bool schedulable = false;
  std::string detail;
  TROUPE_RECORD(NodeEvent, at, node, liveness, power, intent, health, schedulable, detail)
};

/// A job's event, with what names the job today.
struct NamedEvent {
  JobRef job;
  User owner;
  std::string name;
  JobEvent event;
  TROUPE_RECORD(NamedEvent, job, owner, name, event)
};

struct FeedEntry {
  uint64_t sequence = 0;
  std::variant<NamedEvent, NodeEvent> what;
  TROUPE_RECORD(FeedEntry, sequence, what)
};

struct FeedPage {
  std::vector<FeedEntry> entries;
  uint64_t read_to = 0;  ///< Where the next page starts.
  TROUPE_RECORD(FeedPage, entries, read_to)
};

}  // namespace troupe
