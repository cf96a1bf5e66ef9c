#pragma once

#include <string>

namespace troupe::shepherd {

/// Removes the spools beside this one, which are those of the node's former clusters, if nothing
/// of theirs runs and they have not changed for a week. Until then a cluster may come back for its
/// outcomes.
void remove_former_spools(const std::string& spool);

}  // namespace troupe::shepherd
