#include "actors/scheduling/timeline.hpp"

#include <algorithm>
#include <utility>

#include "actors/scheduling/windows.hpp"

namespace troupe {
namespace {

void lower_to(Resources& least, const Resources& other) {
  least.millicpus = std::min(least.millicpus, other.millicpus);
  least.memory_bytes = std::min(least.memory_bytes, other.memory_bytes);
  for (auto& [name, count] : least.counted) count = std::min(count, other.count_of(name));
}

}  // namespace

Timeline::Course& Timeline::course_of(const LedgerNode* node) {
  const auto [entry, is_new] = courses_.try_emplace(node);
  auto& course = entry->second;
  if (is_new && node != nullptr) course.free_now = node->free();
  if (is_new && node == nullptr) {
    course.free_now.counted = snapshot_.config->licenses;
    course.free_now -= snapshot_.ledger.licences_in_use();
  }
  return course;
}

void Timeline::add_bookings_ends(const LedgerNode* node, Course& course) const {
  course.has_bookings_ends = true;
  for (const auto job : node != nullptr ? node->jobs : snapshot_.ledger.licence_holders()) {
    const auto& booking = snapshot_.ledger.bookings().at(job);
    const auto& holding = booking.holding;
    course.changes.emplace(
        no_earlier_than_next(booking.expected_end),
        node != nullptr ? std::ranges::find(holding.shares, node->name(), &Share::node)->resources
                        : Resources{.counted = holding.licenses});
  }
}

Resources Timeline::least_free(const LedgerNode* node, Instant from, Instant until) {
  auto& course = course_of(node);
  if (from == now_ && !course.is_promised) return course.free_now;
  if (!course.has_bookings_ends) add_bookings_ends(node, course);
  if (course.is_open_ended) until = Instant::max();

  auto free = course.free_now;
  auto change = course.changes.begin();
  const auto advance_to = [&](Instant at) {
    for (; change != course.changes.end() && change->first <= at; ++change) free += change->second;
  };
  advance_to(from);
  auto least = free;
  while (course.is_promised && change != course.changes.end() && change->first < until) {
    advance_to(change->first);
    lower_to(least, free);
  }
  return least;
}

Resources Timeline::available(const LedgerNode& node, Instant from, Instant until) {
  if (from == now_ && !courses_.contains(&node)) return node.free();
  return least_free(&node, from, until);
}

bool Timeline::has_licences(const Demand& demand, Instant from, Instant until) {
  return demand.licenses.empty() ||
         least_free(nullptr, from, until).covers({.counted = demand.licenses});
}

bool Timeline::is_promised(const LedgerNode& node) const {
  const auto course = courses_.find(&node);
  return course != courses_.end() && course->second.is_promised;
}

void Timeline::hold(const LedgerNode* node, const Resources& resources, Instant from,
                    Instant until) {
  auto& course = course_of(node);
  if (from == now_) {
    course.free_now -= resources;
  } else {
    course.changes.emplace(from, resources * -1);
    course.is_promised = true;
    course.is_open_ended |= from >= horizon;
  }
  course.changes.emplace(until, resources);
  if (node != nullptr) holds_ends_.emplace(until, node);
}

void Timeline::hold(const Demand& demand, const Slot& slot, Instant until) {
  for (const auto& fit : slot.fits) hold(fit.node, fit.resources, slot.at, until);
  if (!demand.licenses.empty()) hold(nullptr, {.counted = demand.licenses}, slot.at, until);
}

/// A room grows only when something ends on it. So at each end only that room is counted anew, and
/// placement is tried only once the counts could be enough.
class Timeline::Sweep {
 public:
  Sweep(Timeline& timeline, const Shape& shape, const Demand& demand)
      : timeline_{timeline}, shape_{shape}, demand_{demand}, at_{timeline.now_} {}

  std::optional<Slot> run() && {
    const auto& ledger = timeline_.snapshot_.ledger;
    auto booking = ledger.by_expected_end().begin();
    auto hold = timeline_.holds_ends_.begin();
    const auto booking_ends = [&] {
      if (booking == ledger.by_expected_end().end()) return Instant::max();
      return timeline_.no_earlier_than_next(booking->first);
    };
    const auto hold_ends = [&] {
      return hold == timeline_.holds_ends_.end() ? Instant::max() : hold->first;
    };
    for (const auto& [order, node] : ledger.open_nodes()) count(*node);
    while (true) {
      const auto edge = next_window_edge(*timeline_.snapshot_.config, at_).value_or(Instant::max());
      at_ = std::min({booking_ends(), hold_ends(), edge});
      if (at_ == Instant::max()) return std::nullopt;
      for (; booking_ends() == at_; ++booking) {
        for (const auto& share : ledger.bookings().at(booking->second).holding.shares) {
          count(ledger.nodes().at(share.node));
        }
      }
      for (; hold_ends() == at_; ++hold) count(*hold->second);
      if (edge == at_) {
        for (const auto& [name, node] : ledger.nodes()) count(node);
      }
      if (auto fits = try_to_place(); !fits.empty()) return Slot{at_, std::move(fits)};
    }
  }

 private:
  Instant until() const { return planned_end(at_, shape_.run_time); }

  Room count(const LedgerNode& node) {
    if (!node.status.schedulable || !suits(demand_, node)) return {&node};
    const Windows windows{*timeline_.snapshot_.config, shape_.claim, at_};
    Room room{&node};
    if (windows.closing(node.name()) == nullptr)
      room.free = timeline_.available(node, at_, until());
    const auto pieces = pieces_that_fit(demand_, room);
    if (pieces == 0 && !pieces_.contains(&node)) return room;
    const auto [entry, is_new] = pieces_.try_emplace(&node, 0);
    if (is_new) useful_.push_back(&node);
    total_ += pieces - std::exchange(entry->second, pieces);
    return room;
  }

  /// The rooms that came free last go first, which leaves the most for others to use until then.
  std::vector<Fit> try_to_place() {
    if (total_ < pieces_of(demand_) || !timeline_.has_licences(demand_, at_, until())) return {};
    std::vector<Room> rooms;
    for (auto i = useful_.size(); i-- > 0;) rooms.push_back(count(*useful_[i]));
    return place(demand_, rooms);
  }

  Timeline& timeline_;
  const Shape& shape_;
  const Demand& demand_;
  Instant at_;
  std::unordered_map<const LedgerNode*, int64_t> pieces_;
  std::vector<const LedgerNode*> useful_;
  int64_t total_ = 0;
};

std::optional<Slot> Timeline::earliest(const Shape& shape, const Demand& demand) {
  return Sweep{*this, shape, demand}.run();
}

}  // namespace troupe
