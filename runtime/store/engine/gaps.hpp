#pragma once

#include "runtime/store/engine/database.hpp"

namespace troupe {

inline constexpr std::string_view gaps_document = "gaps";

/// What a store lacks of its cluster's past.
struct Gaps {
  JobId last_purged_job = 0;
  uint64_t last_purged_event = 0;
  /// The ids that restores have passed over, as they may have been given out after the backup.
  RangeSet skipped_jobs;
  TROUPE_RECORD(Gaps, last_purged_job, last_purged_event, skipped_jobs)
};

Gaps gaps_in(StorageReader& storage);

namespace sql {

Gaps gaps_in(Database& database);
/// Above every id that was written, set aside for an array's elements, or skipped.
JobId next_job_id_in(Database& database);

}  // namespace sql

}  // namespace troupe
