#pragma once

#include "actors/scheduling/tally.hpp"

namespace troupe {

/// The tree of accounts and users, in the order of a report, with each user's fair-share factor.
///
/// Among those with one parent, whoever has used less for their shares ranks higher, and all users
/// below an account rank by that account first. The factor is a user's rank as a fraction of all.
/// An account that is only a label is not in the tree: its users stand at the top.
std::vector<UsageRow> usage_tree(const History& history, const Tallies& tallies,
                                 const ClusterConfig& config, Instant now);

}  // namespace troupe
