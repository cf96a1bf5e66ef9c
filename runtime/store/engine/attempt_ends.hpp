#pragma once

#include "runtime/store/engine/database.hpp"

namespace troupe::sql {

uint64_t last_sequence_in(Database& database);
EndPage list_attempt_ends(Database& database, uint64_t after, size_t limit);

}  // namespace troupe::sql
