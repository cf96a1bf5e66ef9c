#include "actors/scheduling/plan.hpp"

#include <algorithm>
#include <queue>

#include "actors/scheduling/placement.hpp"

namespace troupe {
namespace {

/// Bounds a pass, and with it how long changes wait for the snapshot.
constexpr size_t most_proposals = 1024;
/// Likewise. A longer queue boots the rest of its nodes once the first have come up.
constexpr size_t most_awaiting_boot = 32 * most_proposals;
constexpr Instant never = Instant::max();

/// A shape's next unit.
struct Cursor {
  const Shape* shape;
  std::map<Rank, Waiter>::const_iterator waiter;
  size_t run = 0;
  JobId unit = waiter->second.ready.runs.front().begin;
  /// Rooms only shrink in a pass, so those that one unit passed over are no use to the next.
  size_t first_room = 0;

  bool operator<(const Cursor& other) const { return other.waiter->first < waiter->first; }

  bool advance() {
    const auto& runs = waiter->second.ready.runs;
    if (++unit < runs[run].end) return true;
    if (++run < runs.size()) return unit = runs[run].begin, true;
    if (++waiter == shape->waiting.end()) return false;
    *this = {.shape = shape, .waiter = waiter, .first_room = first_room};
    return true;
  }
};

/// Resources that will come back.
struct Release {
  Instant at;
  JobId job;
  const std::vector<Share>* shares;

  bool operator<(const Release& other) const {
    return std::tie(other.at, other.job) < std::tie(at, job);
  }
};

Demand avoiding(const std::vector<std::string>& nodes, Demand demand) {
  for (auto& chunk : demand.chunks) chunk.constraints.push_back({"name", nodes, true});
  return demand;
}

class Pass {
 public:
  Pass(const Snapshot& snapshot, Instant now)
      : snapshot_{snapshot},
        now_{now},
        idle_{idle_rooms(snapshot.ledger, Among::schedulable)},
        ready_rooms_{static_cast<size_t>(std::ranges::count_if(
            idle_, [](const Room& room) { return room.node->status.is_ready(); }))} {
    for (const auto& room : idle_) free_.push_back({room.node, room.node->free()});
  }

  Plan run() && {
    std::priority_queue<Cursor> heads;
    for (const auto& [key, shape] : snapshot_.queue.shapes()) {
      heads.push({&shape, shape.waiting.begin()});
    }
    while (!heads.empty() && plan_.proposals.size() < most_proposals) {
      auto head = heads.top();
      heads.pop();
      if (const auto reason = try_to_start(head)) {
        plan_.verdicts[head.shape->id] = *reason;
      } else if (head.advance()) {
        heads.push(head);
      }
    }
    plan_.cut_short = !heads.empty();
    return std::move(plan_);
  }

 private:
  /// What this pass has given to a unit.
  struct Taken {
    Instant until;
    Placement placement;
  };

  Instant end_of(std::optional<Instant> start, std::optional<Duration> limit) const {
    return limit ? std::max(start.value_or(now_) + *limit, now_) : never;
  }

  std::optional<WaitReason> try_to_start(Cursor& head) {
    const auto& [rank, waiter] = *head.waiter;
    const auto& demand = head.shape->demand;
    if (const auto most = snapshot_.queue.throttle(waiter.array)) {
      const auto running = snapshot_.ledger.elements_booked(waiter.array) + started_[waiter.array];
      if (running >= *most) return WaitReason::throttle;
    }
    const auto end = end_of(now_, head.shape->time_limit);
    const auto& reserved = plan_.reservation;
    const bool could_delay = reserved && (!reserved->at || end > *reserved->at);
    if (const auto fits = best_fits(head, could_delay ? spare_ : free_); !fits.empty()) {
      take(head, fits, end, could_delay);
      return std::nullopt;
    }
    if (could_delay && !place(demand, free_).empty()) return WaitReason::priority;
    if (place(demand, idle_).empty()) return WaitReason::no_usable_node;
    if (!reserved) reserve(demand, {rank.job, waiter.ref});
    return WaitReason::resources;
  }

  /// The rooms come best first, so nodes that are off are used only for what the others lack.
  std::vector<Fit> best_fits(Cursor& head, std::span<const Room> rooms) const {
    const auto& shape = *head.shape;
    if (taken_.size() >= most_awaiting_boot) rooms = rooms.first(ready_rooms_);
    if (!shape.shunned.empty()) {
      auto fits = place(avoiding(shape.shunned, shape.demand), rooms);
      return fits.empty() ? place(shape.demand, rooms) : fits;
    }
    const auto skipped = std::min(head.first_room, rooms.size());
    auto fits = place(shape.demand, rooms.subspan(skipped));
    for (auto& fit : fits) fit.room += skipped;
    if (!fits.empty()) head.first_room = std::ranges::min(fits, {}, &Fit::room).room;
    return fits;
  }

  void take(const Cursor& head, const std::vector<Fit>& fits, Instant end, bool outlasts_wait) {
    const auto& [rank, waiter] = *head.waiter;
    Placement placement{head.unit};
    for (const auto& [room, resources, tasks] : fits) {
      free_[room].free -= resources;
      placement.shares.push_back(
          {.node = free_[room].node->name(), .resources = resources, .tasks = tasks});
      if (outlasts_wait) left_over_[room].free -= resources;
      if (plan_.reservation) update_spare(room);
    }
    ++started_[waiter.array];
    if (const auto last = std::ranges::max(fits, {}, &Fit::room).room; last < ready_rooms_) {
      plan_.proposals.push_back({rank.job, waiter.ticket, placement});
    } else {
      plan_.awaiting_boot.try_emplace(rank.job, free_[last].node->name());
      for (const auto& share : placement.shares) plan_.wanted.insert(share.node);
    }
    taken_.push_back({end, std::move(placement)});
  }

  /// Lets running jobs end, soonest first, until the demand fits.
  void reserve(const Demand& demand, Reservation reservation) {
    std::vector<Release> all;
    for (const auto& [job, booking] : snapshot_.ledger.bookings()) {
      const auto& holding = booking.holding;
      all.push_back({end_of(holding.started_at, holding.time_limit), job, &holding.shares});
    }
    for (const auto& [until, placement] : taken_) {
      all.push_back({until, placement.job, &placement.shares});
    }
    std::priority_queue<Release> releases{{}, std::move(all)};
    left_over_ = free_;
    std::unordered_map<std::string_view, Room*> rooms;
    for (auto& room : left_over_) rooms.emplace(room.node->name(), &room);
    std::vector<Fit> fits;
    for (; fits.empty() && !releases.empty(); releases.pop()) {
      for (const auto& share : *releases.top().shares) {
        const auto room = rooms.find(share.node);
        if (room != rooms.end()) room->second->free += share.resources;
      }
      fits = place(demand, left_over_);
      reservation.at = releases.top().at == never ? std::nullopt : std::optional{releases.top().at};
    }
    for (const auto& fit : fits) left_over_[fit.room].free -= fit.resources;
    plan_.reservation = reservation;
    spare_ = free_;
    for (size_t room = 0; room < spare_.size(); ++room) update_spare(room);
  }

  void update_spare(size_t room) {
    const auto& later = left_over_[room].free;
    auto& spare = spare_[room].free = free_[room].free;
    spare.millicpus = std::min(spare.millicpus, later.millicpus);
    spare.memory_bytes = std::min(spare.memory_bytes, later.memory_bytes);
    for (auto& [name, count] : spare.counted) count = std::min(count, later.count_of(name));
  }

  const Snapshot& snapshot_;
  const Instant now_;
  const std::vector<Room> idle_;
  const size_t ready_rooms_;  ///< The first so many are of nodes that are on.
  std::vector<Room> free_;
  std::vector<Room> left_over_;                  ///< Once the reserved job has started.
  std::vector<Room> spare_;                      ///< Free both now and then.
  std::unordered_map<JobId, uint32_t> started_;  ///< By array.
  std::vector<Taken> taken_;
  Plan plan_;
};

}  // namespace

Plan evaluate(const Snapshot& snapshot, Instant now) { return Pass{snapshot, now}.run(); }

}  // namespace troupe
