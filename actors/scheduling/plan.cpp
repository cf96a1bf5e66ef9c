#include "actors/scheduling/plan.hpp"

#include <algorithm>
#include <utility>

#include "actors/scheduling/preemption.hpp"
#include "actors/scheduling/vacancies.hpp"

namespace troupe {
namespace {

// These bound a pass, and with it how long changes wait for the snapshot. A longer queue boots or
// preempts for the rest of its jobs once the first have started.
constexpr size_t most_proposals = 1024;
constexpr size_t most_awaiting_boot = 32 * most_proposals;
constexpr size_t most_preempting = 256;
/// So many shapes are tried in vain before the rest are sifted; then twice as many, and so on.
constexpr size_t first_patience = 128;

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
  Duration run_time{};  ///< Only when backfilling.
  int64_t points = 0;   ///< Negated.
  JobId job = 0;
  Cursor* cursor = nullptr;

  bool operator>(const Rank& other) const {
    return std::tie(run_time, points, job) > std::tie(other.run_time, other.points, other.job);
  }
};

/// What one pass has reserved in a partition or an advance reservation.
struct Line {
  uint32_t left = 0;
  uint32_t left_beyond_windows = 0;
  Instant last_start;
};

/// Shapes lie all over the heap, and their cache misses would else come one after another.
void prefetch(const Shape& shape) {
  __builtin_prefetch(&shape.id);
  __builtin_prefetch(&shape.run_time);
  __builtin_prefetch(&shape.claim);
}

class Pass {
 public:
  Pass(const Snapshot& snapshot, Instant now, uint32_t reservations)
      : snapshot_{snapshot}, now_{now} {
    for (const auto& line : snapshot.queue.lines())
      lines_[line.first] = {reservations, reservations};
    is_any_limited_ = std::ranges::any_of(
        snapshot.tallies, [](const auto& tally) { return !tally.second.terms.scopes.empty(); });
  }

  Plan run() && {
    const auto& shapes = snapshot_.queue.shapes();
    cursors_.reserve(shapes.size());
    plan_.verdicts.reserve(shapes.size());
    std::map<int32_t, std::vector<Rank>, std::greater<>> by_tier;
    for (size_t i = 0; i < shapes.size(); ++i) {
      const auto* shape = shapes[i];
      prefetch(*shapes[std::min(i + 8, shapes.size() - 1)]);
      if (!shape->is_usable) {
        judge(*shape, {WaitReason::no_usable_node});
        continue;
      }
      auto& cursor = cursors_.emplace_back(Cursor{shape, shape->waiting.begin()});
      by_tier[shape->tally->terms.tier].push_back(
          rank(cursor, shape->first_job, shape->first_submitted_at));
    }
    // Each tier backfills before the next has its turn, which would else retake what was freed.
    for (auto& [tier, heads] : by_tier) {
      is_backfilling_ = false;
      work_through(std::move(heads));
      is_backfilling_ = true;
      for (auto& head : deferred_) head.run_time = run_time_to_rank(*head.cursor->shape);
      work_through(std::exchange(deferred_, {}));
    }
    return std::move(plan_);
  }

 private:
  enum class Next { unit, shape, later };

  Backfill backfill() const { return snapshot_.config->scheduling.backfill; }
  Priority priority(const Shape& shape, Instant submitted_at) const {
    return priority_of(shape, submitted_at, snapshot_.config->priority, now_);
  }

  Duration run_time_to_rank(const Shape& shape) const {
    return is_backfilling_ ? shape.run_time.value_or(Duration::max()) : Duration::zero();
  }
  Rank rank(Cursor& head, JobId job, Instant submitted_at) const {
    return {run_time_to_rank(*head.shape), -priority(*head.shape, submitted_at).points(), job,
            &head};
  }

  void work_through(std::vector<Rank> heads) {
    std::ranges::make_heap(heads, std::greater{});
    size_t fruitless = 0;
    size_t patience = first_patience;
    while (!heads.empty() && plan_.proposals.size() < most_proposals) {
      if (fruitless == patience) {
        patience *= 2;
        dismiss_misfits(heads);
        continue;
      }
      std::ranges::pop_heap(heads, std::greater{});
      auto& head = *heads.back().cursor;
      const auto next = decide(head);
      if (next == Next::later && would_defer_all()) {
        return void(deferred_.insert(deferred_.end(), heads.begin(), heads.end()));
      }
      if (next == Next::later) deferred_.push_back(heads.back());
      heads.pop_back();
      if (next == Next::shape) ++fruitless;
      if (next != Next::unit || !head.advance()) continue;
      heads.push_back(rank(head, head.waiter->first, head.waiter->second.submitted_at));
      std::ranges::push_heap(heads, std::greater{});
    }
    plan_.cut_short |= !heads.empty();
  }

  /// Most shapes of a long queue ask for what has been found not to fit, and need no turn.
  void dismiss_misfits(std::vector<Rank>& heads) {
    if (!is_backfilling_ || is_any_limited_) return;
    std::erase_if(heads, [this](const Rank& head) {
      const auto& shape = *head.cursor->shape;
      if (shape.array != 0 || shape.tally->terms.tier > 0) return false;
      const auto obstacle = vacancies_.known_obstacle(shape);
      if (obstacle) judge(shape, {*obstacle});
      return obstacle.has_value();
    });
    std::ranges::make_heap(heads, std::greater{});
  }

  /// Limits are kept for jobs in queue order, so with any of those each shape must have its turn.
  bool would_defer_all() const {
    return !is_any_limited_ &&
           std::ranges::all_of(lines_, [](auto& line) { return line.second.left == 0; });
  }

  Next decide(Cursor& head) {
    const auto& shape = *head.shape;
    if (is_throttled(shape)) return judge(shape, {WaitReason::throttle});
    if (vacancies_.is_shut_out(shape)) {
      judge(shape, {WaitReason::resources});
      return reserve_beyond_window(head) ? Next::unit : Next::shape;
    }
    if (auto breach = quotas_.breach(shape.tally->terms, shape.least_load)) {
      // Only here. What depends on the nodes that are free would come and go with them, and could
      // let a job preempt for room that it is then denied.
      if (!breach->is_for_ever()) quotas_.keep_for(shape.tally->terms, shape.least_load);
      return hold_back(shape, std::move(*breach));
    }
    const bool may_reserve = !is_backfilling_ && lines_.at(line_of(shape)).left > 0;
    if (!may_reserve && !is_backfilling_ && backfill() >= Backfill::shortest) return Next::later;

    auto [fits, obstacle] =
        vacancies_.find(shape, head.first_room, awaiting_boot_ < most_awaiting_boot);
    if (!fits.empty()) return start(head, std::move(fits));
    judge(shape, {obstacle});
    if (shape.tally->terms.tier > 0 && preempt(head)) return Next::unit;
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
    slot.at == now_ ? quotas_.take(shape.tally->terms, Load::of(booked))
                    : quotas_.promise(shape.tally->terms, Load::of(booked));
    timeline_.hold(shape.claim.demand, slot, planned_end(slot.at, shape.run_time));
    vacancies_.note_place(shape, slot.fits);
    if (shape.array != 0) ++taken_[shape.array];
    return std::nullopt;
  }

  Next start(const Cursor& head, std::vector<Fit> fits) {
    while (auto breach = take(*head.shape, {now_, fits})) {
      fits = vacancies_.find_smaller(*head.shape, fits, breach->kind.measure);
      if (fits.empty()) return hold_back(*head.shape, std::move(*breach));
    }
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
    auto& line = lines_.at(line_of(shape));
    const bool is_strict = backfill() == Backfill::none && shape.claim.reservation.empty();
    const auto slot = timeline_.earliest(shape, demand, is_strict ? line.last_start : now_);
    if (!slot || take(shape, *slot)) return false;
    --line.left;
    line.last_start = slot->at;
    if (is_strict) vacancies_.close_for(demand);
    note_reservation(head, slot->at);
    return true;
  }

  /// Its turn may be weeks away, so it counts against no limit yet, nor as one of its line's.
  bool reserve_beyond_window(const Cursor& head) {
    const auto& shape = *head.shape;
    auto& left = lines_.at(line_of(shape)).left_beyond_windows;
    if (left == 0) return false;
    --left;
    const auto edge = next_window_edge(*snapshot_.config, now_).value_or(now_);
    const auto slot = timeline_.earliest(shape, vacancies_.demand_of(shape), edge);
    if (!slot) return false;
    timeline_.hold(shape.claim.demand, *slot, planned_end(slot->at, shape.run_time));
    note_reservation(head, slot->at).awaits_window = true;
    return true;
  }

  Reservation& note_reservation(const Cursor& head, Instant at) {
    vacancies_.consult_timeline();
    const auto& [job, waiter] = *head.waiter;
    return plan_.reservations.emplace_back(
        Reservation{job, head.unit(), waiter.ref, priority(*head.shape, waiter.submitted_at),
                    line_of(*head.shape), at < horizon ? std::optional{at} : std::nullopt});
  }

  const Snapshot& snapshot_;
  const Instant now_;
  Timeline timeline_{snapshot_, now_};
  Vacancies vacancies_{snapshot_, timeline_, now_};
  Evictions evictions_{snapshot_, timeline_, now_};
  Quotas quotas_{snapshot_.tallies};

  std::unordered_map<JobId, uint32_t> taken_;  ///< Elements, by array.
  std::map<std::string_view, Line> lines_;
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
