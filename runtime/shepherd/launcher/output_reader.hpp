#pragma once

#include <functional>

#include "protocol/records/refusal.hpp"
#include "runtime/shepherd/launcher/group_cache.hpp"
#include "runtime/shepherd/spool/spool.hpp"

namespace troupe::shepherd {

/// Calls `answer` once: straight away for a stream that the node keeps, and for a user's file or
/// folder when a child with the owner's rights has read it, or has taken too long.
void read_output(const OutputQuery& query, const Spool& spool, Errands& errands, GroupCache& groups,
                 const std::function<void(Result<OutputChunk>)>& answer);

}  // namespace troupe::shepherd
