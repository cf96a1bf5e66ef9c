#pragma once

#include "runtime/store/engine/database.hpp"

namespace troupe::sql {

/// A node's events lie among the jobs', as those of job 0.
void append_node_event(Database& database, const NodeEvent& event);
FeedPage read_feed(Database& database, uint64_t after, size_t limit);

}  // namespace troupe::sql
