#pragma once

// All the rows of a store, whatever its engine, but the one that names its cluster.

#include "runtime/store/engine/database.hpp"

namespace troupe::sql {

/// Replaces those of `target`, and returns their checksum. Both need a transaction.
uint32_t copy_tables(Database& source, Database& target);
uint32_t checksum_of_tables(Database& database);
bool has_any_row(Database& database);

}  // namespace troupe::sql
