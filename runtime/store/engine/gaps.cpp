#include "runtime/store/engine/gaps.hpp"

#include <limits>

#include "protocol/records/codec.hpp"
#include "runtime/store/engine/listing.hpp"
#include "runtime/store/engine/lookup.hpp"

namespace troupe {
namespace {

Gaps gaps_among(const std::map<std::string, std::string>& documents) {
  const auto found = documents.find(std::string{gaps_document});
  if (found == documents.end()) return {};
  try {
    return decode<Gaps>(found->second);
  } catch (const DecodeError& cause) {
    throw StoreError{"the store's record of purges and restores cannot be read (" +
                     std::string{cause.what()} + "); restore a backup"};
  }
}

}  // namespace

Gaps gaps_in(StorageReader& storage) { return gaps_among(storage.documents(gaps_document)); }

Gaps sql::gaps_in(Database& database) {
  return gaps_among(list_documents(database, gaps_document));
}

JobId sql::next_job_id_in(Database& database) {
  const auto skipped = gaps_in(database).skipped_jobs;
  const auto next = last_id_up_to(database, std::numeric_limits<JobId>::max()) + 1;
  return skipped.empty() ? next : std::max(next, skipped.runs.back().end);
}

}  // namespace troupe
