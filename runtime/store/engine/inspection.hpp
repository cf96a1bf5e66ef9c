#pragma once

#include "runtime/store/engine/sqlite_database.hpp"

namespace troupe::sqlite {

/// Throws for a store that is garbage, cut short, foreign or newer, at a cost that does not grow
/// with its size. Call it before the first statement: SQLite would take an empty file for a new
/// database and a garbled log for an empty one, and go on to overwrite them.
void inspect_files(Database& database);

}  // namespace troupe::sqlite
