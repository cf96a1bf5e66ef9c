#pragma once

// Reads about one job; storage.hpp says what they mean.

#include "runtime/store/engine/database.hpp"

namespace troupe::sql {

Job decode_job(const Database& database, JobId id, std::string_view record);

std::optional<Job> find_job(Database& database, const JobRef& job);
std::optional<JobId> find_by_key(Database& database, uint32_t uid, std::string_view key);
std::optional<JobId> find_namesake(Database& database, uint32_t uid, std::string_view name,
                                   JobId before);
std::optional<ArrayTally> tally_of(Database& database, const Job& job);

/// Of the elements that have records.
ArrayTally recorded_tally(Database& database, JobId array);
ElementCensus take_census(Database& database, JobId array);

/// The last id of the array that the job is or belongs to, else its own; 0 without a record.
JobId last_id_of(Database& database, JobId job);
/// The highest id that the jobs up to `job` have taken or set aside; 0 if there are none.
JobId last_id_up_to(Database& database, JobId job);

}  // namespace troupe::sql
