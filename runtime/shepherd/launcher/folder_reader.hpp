#pragma once

#include "protocol/records/refusal.hpp"
#include "runtime/shepherd/spool/spool.hpp"
#include "runtime/shepherd/system/credentials.hpp"

namespace troupe::shepherd {

/// Answers `query.in_folder`. The calling process becomes the query's owner for good.
Result<OutputChunk> read_in_folder(const OutputQuery& query, const Spool& spool,
                                   const std::optional<Groups>& groups);

}  // namespace troupe::shepherd
