#pragma once

#include "runtime/store/engine/database.hpp"

namespace troupe::sql {

/// A node's events lie among the jobs', as those of job 0.
void append_node_event(Database& database, const NodeEvent& event);
/// Later events are numbered on from a placeholder with that number, which the feed leaves out.
void skip_events_to(Database& database, uint64_t sequence, Instant now);
FeedPage read_feed(Database& database, uint64_t after, size_t limit);

}  // namespace troupe::sql
