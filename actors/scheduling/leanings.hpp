#pragma once

// Affinities and spreads.

#include "actors/scheduling/placement.hpp"
#include "actors/scheduling/queue.hpp"

namespace troupe {

inline bool has_leanings(const Demand& demand) {
  return !demand.affinities.empty() || !demand.spreads.empty();
}

/// Where the jobs of each circle are, counting those that one pass has placed.
class Leanings {
 public:
  explicit Leanings(const Ledger& ledger) : ledger_{ledger} {}

  /// Keeps the demand off the nodes where a spread allows no more of its circle.
  void exclude_the_crowded(Demand& demand, uint32_t uid);
  /// The rooms that have the CPUs for it, the most welcome first and else in their order.
  std::vector<size_t> ranked(const Claim& claim, std::span<const Room> rooms);
  void note_placement(const Claim& claim, const LedgerNode& node);

 private:
  /// Jobs by the value of an attribute.
  using Counts = std::map<std::string, uint32_t, std::less<>>;

  const Counts& counts_for(const Spread& spread, uint32_t uid);

  const Ledger& ledger_;
  std::map<std::string, std::vector<const LedgerNode*>> placed_;  ///< By circle.
  std::map<std::string, std::map<std::string, Counts>> counted_;  ///< By circle and attribute.
};

}  // namespace troupe
