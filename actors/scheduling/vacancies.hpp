#pragma once

#include <unordered_set>

#include "actors/scheduling/leanings.hpp"
#include "actors/scheduling/timeline.hpp"
#include "actors/scheduling/windows.hpp"
#include "protocol/records/wait.hpp"

namespace troupe {

/// Where jobs could start now, during one pass. Rooms only shrink in a pass, so what has once been
/// found not to fit is not looked for again.
class Vacancies {
 public:
  struct Found {
    std::vector<Fit> fits;
    /// If there are none: `priority` if only others' reservations are in the way.
    WaitReason obstacle = WaitReason::resources;
  };

  Vacancies(const Snapshot& snapshot, Timeline& timeline, Instant now);

  /// `first_room` is the shape's own note of where to begin, at first 0. Nodes that are not on come
  /// last, and only with `may_boot`.
  Found find(const Shape& shape, size_t& first_room, bool may_boot);
  /// What `find` would say, if it has already failed for a like demand.
  std::optional<WaitReason> known_obstacle(const Shape& shape) const;
  /// For a job that takes whole nodes: a place without the largest kind, in that measure, of
  /// `fits`.
  std::vector<Fit> find_smaller(const Shape& shape, const std::vector<Fit>& fits,
                                LimitMeasure measure);
  /// Whether advance reservations would keep it from starting now even on an idle cluster.
  bool is_shut_out(const Shape& shape);
  /// Takes what `find` has just given.
  void fill(const std::vector<Fit>& fits);

  /// The timeline now holds something that was not taken by `fill`.
  void consult_timeline() { is_timeline_ahead_ = true; }
  /// Keeps all later jobs off the nodes that suit this demand.
  void close_for(const Demand& demand);

  /// It will run there, now or after others.
  void note_place(const Shape& shape, const std::vector<Fit>& fits);

  /// Held to the nodes that can run its user's programs, and that its spreads still allow.
  Demand demand_of(const Shape& shape);

 private:
  /// Of a demand.
  struct Misfit {
    bool at_all = false;
    std::optional<Instant> if_held_until;
  };

  Found find_in_general(const Shape& shape, size_t& first_room, std::span<const Room> rooms);
  Found find_in_particular(const Shape& shape, std::span<const Room> rooms,
                           const std::function<bool(const LedgerNode&)>& spurns = {});
  Found find_by_leanings(const Shape& shape, std::span<const Room> rooms);
  Narrowing within_reservations(Instant until);

  const Snapshot& snapshot_;
  Timeline& timeline_;
  const Instant now_;
  const Packing packing_;
  Leanings leanings_{snapshot_.ledger};
  std::vector<Room> rooms_;
  size_t ready_rooms_ = 0;  ///< The first so many are of nodes that are on.
  bool is_timeline_ahead_ = false;
  std::unordered_set<const LedgerNode*> closed_;
  std::unordered_map<uint64_t, Misfit> misfits_;
  std::map<std::pair<uint64_t, Windows>, bool> shut_out_;  ///< By demand.
};

}  // namespace troupe
