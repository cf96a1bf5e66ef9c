#pragma once

// The engine that controllers share. docs/standby.md describes it.
//
// Neither of these connects before it is used, and both outlast the server's absence.

#include "runtime/store/engine/postgres/lease.hpp"

namespace troupe {

/// Writes fail once the tenure has ended. Its epoch is the tenure's.
std::unique_ptr<Storage> open_postgres_store(const std::shared_ptr<postgres::Tenure>& tenure);

/// It stops waiting for the server once the tenure has ended.
std::unique_ptr<StorageReader> open_postgres_reader(
    const std::shared_ptr<postgres::Tenure>& tenure);
/// For one who holds no lease.
std::unique_ptr<StorageReader> open_postgres_reader(const postgres::Url& url,
                                                    postgres::Timing timing = {});

}  // namespace troupe
