#pragma once

#include <span>

#include "actors/scheduling/ledger.hpp"

namespace troupe {

/// What a plan may still use of a node.
struct Room {
  const LedgerNode* node = nullptr;
  Resources free;
};

/// A share, with the room that it comes from.
struct Fit {
  size_t room = 0;
  Resources resources;
  uint32_t tasks = 0;
};

bool satisfies(const NodeStatus& node, const Constraint& constraint);

/// Where the whole demand fits, filling the rooms in order; empty if it does not.
std::vector<Fit> place(const Demand& demand, std::span<const Room> rooms);

/// The nodes as they would be with nothing running; all of them, or only those open for work.
/// The best come first: those that are on, then booting, then off; within each, by weight and name.
enum class Among { known, schedulable };
std::vector<Room> idle_rooms(const Ledger& ledger, Among among);

}  // namespace troupe
