#pragma once

#include "actors/scheduling/placement.hpp"

namespace troupe {

/// Whether the rooms are the nodes' whole capacity, or what is free of it.
enum class Measure { capacity, free };

/// Why `place` finds no place: the first requirement that the rooms cannot meet, with figures.
std::string shortfall(const Demand& demand, std::span<const Room> rooms, Measure measure);

}  // namespace troupe
