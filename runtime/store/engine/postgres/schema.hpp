#pragma once

#include "runtime/store/engine/postgres/database.hpp"

namespace troupe::postgres {

/// Creates an empty store in the schema `troupe`, unless there is one. Throws for a newer one.
void create_if_absent(Database& database);

}  // namespace troupe::postgres
