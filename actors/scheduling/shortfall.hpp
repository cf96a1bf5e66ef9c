#pragma once

#include "actors/scheduling/placement.hpp"
#include "actors/scheduling/windows.hpp"

namespace troupe {

/// Whether the rooms are the nodes' whole capacity, or what is free of it.
enum class Measure { capacity, free };

/// Why `place` finds no place: the first requirement that the rooms cannot meet, with figures.
std::string shortfall(const Demand& demand, std::span<const Room> rooms, Measure measure);

std::optional<std::string> licence_shortfall(const Demand& demand, const Resources& licences,
                                             Measure measure);

/// How many nodes each requirement rules out for the demand's first piece, like "; of 9 nodes, 2
/// lack the feature ib and 7 have too few CPUs free". Empty for a cluster of one node.
std::string ruled_out(const Demand& demand, const Ledger& ledger, const Windows* windows,
                      Measure measure);

}  // namespace troupe
