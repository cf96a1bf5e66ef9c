#include "actors/scheduling/plan.hpp"

#include <algorithm>

#include "actors/scheduling/preemption.hpp"
#include "actors/scheduling/vacancies.hpp"

namespace troupe {
namespace {

// These bound a pass, and with it how long changes wait for the snapshot. A longer queue boots or
// preempts for the rest of its jobs once the first have started.
constexpr size_t most_proposals = 1024;
constexpr size_t most_awaiting_boot = 32 * most_proposals;
constexpr size_t most_preempting = 256;

/// A shape's next unit.
struct Cursor {
  const Shape* shape;
  std::map<JobId, Waiter>::const_iterator waiter;
  size_t run = 0;
  JobId offset = 0;  ///< Within that run.
  size_t first_room = 0;

  JobId unit() const { return waiter->second.ready.runs[run].begin + offset; }

  bool advance() {
    const auto& runs = waiter->second.ready.runs;
    if (runs[run].begin + ++offset < runs[run].end) return true;
    offset = 0;
    if (++run < runs.size()) return true;
    run = 0;
    return ++waiter != shape->waiting.end();
  }
};

/// A cursor's place in the order. The least goes first.
struct Rank {
  int64_t group = 0;   ///< Its tier, negated; or when backfilling, its run time.
  int64_t points = 0;  ///< Negated.
  JobId job = 0;
  Cursor* cursor = nullptr;

  bool operator>(const Rank& other) const {
    return std::tie(group, points, job) > std::tie(other.group, other.points, other.job);
  }
};

class Pass {
 public:
  Pass(const Snapshot& snapshot, Instant now, uint32_t reservations)
      : snapshot_{snapshot}, now_{now}, reservations_per_line_{reservations} {}

  Plan run() && {
    const auto& shapes = snapshot_.queue.shapes();
    cursors_.reserve(shapes.size());
    plan_.verdicts.reserve(shapes.size());
    std::vector<Rank> heads;
    heads.reserve(shapes.size());
    for (const auto& [key, shape] : shapes) {
      if (!shape.is_usable) {
        judge(shape, {WaitReason::no_usable_node});
        continue;
      }
      // In a long queue each first waiter is a cache miss. They overlap if ranking comes later.
      const auto& first = *cursors_.emplace_back(Cursor{&shape, shape.waiting.begin()}).waiter;
      __builtin_prefetch(&first);
      __builtin_prefetch(&first.second.submitted_at);
      reservations_left_.try_emplace(line_of(shape), reservations_per_line_);
      is_any_limited_ |= !shape.tally->terms.scopes.empty();
    }
    for (auto& cursor : cursors_) heads.push_back(rank(cursor));
    work_through(std::move(heads));
    is_backfilling_ = true;
    for (auto& head : deferred_) head.group = group_of(*head.cursor->shape);
    work_through(std::move(deferred_));
    return std::move(plan_);
  }

 private:
  enum class Next { unit, shape, later };

  Backfill backfill() const { return snapshot_.config->scheduling.backfill; }
  Priority priority(const Cursor& head) const {
    return priority_of(*head.shape, head.waiter->second, snapshot_.config->priority, now_);
  }

  int64_t group_of(const Shape& shape) const {
    return is_backfilling_ ? shape.run_time.value_or(Duration::max()).count()
                           : -shape.tally->terms.tier;
  }
  Rank rank(Cursor& head) const {
    return {group_of(*head.shape), -priority(head).points(), head.waiter->first, &head};
  }

  void work_through(std::vector<Rank> heads) {
    std::ranges::make_heap(heads, std::greater{});
    while (!heads.empty() && plan_.proposals.size() < most_proposals) {
      std::ranges::pop_heap(heads, std::greater{});
      auto& head = *heads.back().cursor;
      const auto next = decide(head);
      if (next == Next::later && would_defer_all()) {
        return void(deferred_.insert(deferred_.end(), heads.begin(), heads.end()));
      }
      if (next == Next::later) deferred_.push_back(heads.back());
      heads.pop_back();
      if (next != Next::unit || !head.advance()) continue;
      heads.push_back(rank(head));
      std::ranges::push_heap(heads, std::greater{});
    }
    plan_.cut_short |= !heads.empty();
  }

  /// Limits are kept for jobs in queue order, so with any of those each shape must have its turn.
  bool would_defer_all() const {
    return !is_any_limited_ &&
           std::ranges::all_of(reservations_left_, [](auto& line) { return line.second == 0; });
  }

  Next decide(Cursor& head) {
    const auto& shape = *head.shape;
    if (is_throttled(shape)) return judge(shape, {WaitReason::throttle});
    if (auto breach = quotas_.breach(shape.tally->terms, shape.least_load)) {
      // Only here. What depends on the nodes that are free would come and go with them, and could
      // let a job preempt for room that it is then denied.
      quotas_.keep_for(*breach);
      return hold_back(shape, std::move(*breach));
    }
    const bool may_reserve = !is_backfilling_ && reservations_left_.at(line_of(shape)) > 0;
    const bool may_preempt = shape.tally->terms.tier > 0 && !is_backfilling_;
    if (!may_reserve && !may_preempt && !is_backfilling_ && backfill() >= Backfill::shortest) {
      return Next::later;
    }

    const auto [fits, obstacle] =
        vacancies_.find(shape, head.first_room, awaiting_boot_ < most_awaiting_boot);
    if (!fits.empty()) return start(head, fits);
    judge(shape, {obstacle});
    if (may_preempt && preempt(head)) return Next::unit;
    return may_reserve && reserve(head) ? Next::unit : Next::shape;
  }

  bool is_throttled(const Shape& shape) {
    const auto most = shape.array == 0 ? std::nullopt : snapshot_.queue.throttle(shape.array);
    return most && snapshot_.ledger.elements_booked(shape.array) + taken_[shape.array] >= *most;
  }

  Next judge(const Shape& shape, Verdict verdict) {
    plan_.verdicts.emplace_back(shape.id, std::move(verdict));
    return Next::shape;
  }

  Next hold_back(const Shape& shape, Breach breach) {
    return judge(shape, {WaitReason::limit, std::make_shared<const Breach>(std::move(breach))});
  }

  /// Charges a slot to all that it counts against, unless that would break a limit. Whole nodes, or
  /// several, may come to more than the least that the job could take.
  std::optional<Breach> take(const Shape& shape, const Slot& slot) {
    Resources booked;
    for (const auto& fit : slot.fits) booked += fit.resources;
    if (auto breach = quotas_.breach(shape.tally->terms, Load::of(booked))) return breach;
    quotas_.take(shape.tally->terms, Load::of(booked));
    timeline_.hold(shape.claim.demand, slot, planned_end(slot.at, shape.run_time));
    if (shape.array != 0) ++taken_[shape.array];
    return std::nullopt;
  }

  Next start(const Cursor& head, const std::vector<Fit>& fits) {
    if (auto breach = take(*head.shape, {now_, fits}))
      return hold_back(*head.shape, std::move(*breach));
    vacancies_.fill(fits);
    const auto& [job, waiter] = *head.waiter;
    const auto dormant =
        std::ranges::find_if(fits, [](const Fit& fit) { return !fit.node->status.is_ready(); });
    if (dormant != fits.end()) {
      ++awaiting_boot_;
      plan_.awaiting_boot.try_emplace(job, dormant->node->name());
      for (const auto& fit : fits) plan_.wanted.insert(fit.node->name());
      return Next::unit;
    }
    Placement placement{head.unit()};
    for (const auto& [room, node, resources, tasks] : fits) {
      placement.shares.push_back({.node = node->name(), .resources = resources, .tasks = tasks});
    }
    plan_.proposals.push_back({job, waiter.ticket, std::move(placement)});
    return Next::unit;
  }

  bool preempt(const Cursor& head) {
    const auto& shape = *head.shape;
    const auto end = planned_end(now_, shape.run_time);
    if (preempting_ == most_preempting || !timeline_.has_licences(shape.claim.demand, now_, end)) {
      return false;
    }
    const auto eviction = evictions_.make_room(shape, vacancies_.demand_of(shape));
    if (!eviction || take(shape, {now_, eviction->fits})) return false;
    ++preempting_;
    vacancies_.consult_timeline();
    plan_.awaiting_victims[head.waiter->first].insert(eviction->victims.begin(),
                                                      eviction->victims.end());
    return true;
  }

  bool reserve(const Cursor& head) {
    const auto& shape = *head.shape;
    const auto demand = vacancies_.demand_of(shape);
    const auto slot = timeline_.earliest(shape, demand);
    if (!slot || take(shape, *slot)) return false;
    --reservations_left_.at(line_of(shape));
    vacancies_.consult_timeline();
    if (backfill() == Backfill::none && shape.claim.reservation.empty())
      vacancies_.close_for(demand);
    plan_.reservations.push_back({head.waiter->first, head.waiter->second.ref, priority(head),
                                  line_of(shape),
                                  slot->at < horizon ? std::optional{slot->at} : std::nullopt});
    return true;
  }

  const Snapshot& snapshot_;
  const Instant now_;
  const uint32_t reservations_per_line_;
  Timeline timeline_{snapshot_, now_};
  Vacancies vacancies_{snapshot_, timeline_, now_};
  Evictions evictions_{snapshot_, timeline_, now_};
  Quotas quotas_{snapshot_.tallies};

  std::unordered_map<JobId, uint32_t> taken_;               ///< Elements, by array.
  std::map<std::string_view, uint32_t> reservations_left_;  ///< By line.
  bool is_any_limited_ = false;
  std::vector<Cursor> cursors_;
  size_t awaiting_boot_ = 0;
  size_t preempting_ = 0;
  /// The shapes behind their lines' last reservations, to be tried shortest first.
  std::vector<Rank> deferred_;
  bool is_backfilling_ = false;
  Plan plan_;
};

}  // namespace

Plan evaluate(const Snapshot& snapshot, Instant now, std::optional<uint32_t> reservations) {
  return Pass{snapshot, now,
              reservations.value_or(snapshot.config->scheduling.backfill_reservations)}
      .run();
}

}  // namespace troupe
