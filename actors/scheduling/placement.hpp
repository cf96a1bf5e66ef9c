#pragma once

#include <functional>
#include <span>

#include "actors/scheduling/constraints.hpp"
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
  const LedgerNode* node = nullptr;
  Resources resources;
  uint32_t tasks = 0;
};

/// The part of a room that one job may have. It is asked only of rooms that would otherwise do.
using Narrowing = std::function<Resources(const Room&)>;

/// Whether some part of the demand is allowed on the node.
bool suits(const Demand& demand, const LedgerNode& node);
/// The demand, held to the nodes that can run that user's programs.
Demand for_user(uint32_t uid, Demand demand);

/// Where the whole demand fits, filling the rooms in order; empty if it does not.
std::vector<Fit> place(const Demand& demand, std::span<const Room> rooms,
                       const Narrowing& narrow = {});

/// No fewer than the pieces of the demand that the room could take.
int64_t pieces_that_fit(const Demand& demand, const Room& room);
int64_t pieces_of(const Demand& demand);

/// The nodes as they would be with nothing running; all of them, or only those open for work.
enum class Among { known, schedulable };
std::vector<Room> idle_rooms(const Ledger& ledger, Among among);

}  // namespace troupe
