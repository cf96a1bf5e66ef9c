#pragma once

// Reads of many rows; storage.hpp says what they mean.

#include "runtime/store/engine/database.hpp"

namespace troupe::sql {

std::optional<JobId> scan_jobs(Database& database, const api::ListJobs& filter,
                               const TakeJob& take);
api::EventPage list_events(Database& database, JobId job, uint64_t after);
std::vector<Job> list_unfinished(Database& database, JobId after, size_t limit);
std::vector<NodeRecord> list_nodes(Database& database);
std::map<std::string, std::string> list_documents(Database& database, std::string_view prefix);
void save_document(Database& database, std::string_view name, std::string_view bytes);

}  // namespace troupe::sql
