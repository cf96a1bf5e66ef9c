// The part of the books that follows from time, history and the nodes, rather than from one job.

#include <utility>

#include "actors/scheduling/bookkeeper.hpp"
#include "actors/scheduling/fair_share.hpp"
#include "actors/scheduling/history.hpp"
#include "actors/scheduling/placement.hpp"
#include "actors/scheduling/windows.hpp"

namespace troupe {
namespace {

constexpr Duration fair_share_lifetime = std::chrono::seconds{1};
/// Age and fair share can reorder a queue in which nothing happens, and a wall clock can step.
constexpr Duration drift_check = std::chrono::minutes{5};

}  // namespace

void Bookkeeper::prepare(Instant now) {
  outlive_predictions(now);
  judge_shapes();
  share_fairly(now);
}

std::optional<Instant> Bookkeeper::next_change(Instant now) const {
  const auto& config = *snapshot_->config;
  auto next = next_window_edge(config, now);
  const bool predicts = config.scheduling.backfill == Backfill::predictive;
  if (next || predicts || config.priority.age != 0 || config.priority.fair_share != 0) {
    next = std::min(next.value_or(Instant::max()), now + drift_check);
  }
  return next;
}

std::optional<Duration> Bookkeeper::run_time_of(const Tally& tally,
                                                std::optional<Duration> limit) const {
  if (snapshot_->config->scheduling.backfill != Backfill::predictive) return limit;
  const auto past = history_.users.find(tally.association.user);
  return past == history_.users.end() ? limit : predicted_run_time(past->second, limit);
}

/// A prediction that has run out gives way to the time limit.
void Bookkeeper::outlive_predictions(Instant now) {
  const auto& ledger = snapshot_->ledger;
  std::vector<JobId> outlived;
  for (const auto& [end, job] : ledger.by_predicted_end()) {
    if (end > now) break;
    outlived.push_back(job);
  }
  for (const auto job : outlived) {
    auto booking = ledger.bookings().at(job);
    booking.run_time = booking.holding.time_limit;
    enter_booking(job, std::move(booking));
  }
}

void Bookkeeper::judge_shapes() {
  const auto& ledger = snapshot_->ledger;
  const auto& config = *snapshot_->config;
  auto& idle = snapshot_->idle_rooms;
  if (std::exchange(idle_layout_, ledger.layout()) != ledger.layout()) {
    idle = idle_rooms(ledger, Among::schedulable);
    judged_to_.reset();
  }
  const auto last = snapshot_->queue.last_shape_id();
  const bool predicts = config.scheduling.backfill == Backfill::predictive;
  const auto judged_to = std::exchange(judged_to_, last).value_or(0);
  if (judged_to == last && !predicts) return;

  const Resources licences{.counted = config.licenses};
  std::map<std::pair<uint64_t, uint32_t>, std::pair<bool, Load>> verdicts;
  for (auto* shape : snapshot_->queue.shapes()) {
    const auto& claim = shape->claim;
    const auto& tally = *shape->tally;
    if (predicts || shape->id > judged_to) shape->run_time = run_time_of(tally, claim.time_limit);
    if (shape->id <= judged_to) continue;
    const auto uid = ledger.has_private_nodes() ? claim.uid : 0;
    const auto [verdict, is_new] = verdicts.try_emplace({shape->demand, uid});
    if (is_new) {
      const auto demand = for_user(uid, claim.demand);
      verdict->second = {
          licences.covers({.counted = demand.licenses}) && !place(demand, idle).empty(),
          least_load(demand, idle)};
    }
    std::tie(shape->is_usable, shape->least_load) = verdict->second;
    // The nodes may not have heard yet that its partition is gone.
    shape->is_usable &= config.partitions.empty() || tally.association.partition.empty() ||
                        !tally.terms.partitions.empty();
  }
}

void Bookkeeper::share_fairly(Instant now) {
  const auto& config = *snapshot_->config;
  const auto weight = config.priority.fair_share;
  if (weight == 0 || (shared_at_ && std::chrono::abs(now - *shared_at_) < fair_share_lifetime))
    return;
  shared_at_ = now;
  std::map<std::pair<std::string, std::string>, double> factors;
  for (auto& row : usage_tree(history_, snapshot_->tallies, config, now)) {
    if (row.user) factors[{std::move(*row.user), std::move(row.account)}] = *row.fair_share;
  }
  for (auto& [association, tally] : snapshot_->tallies) {
    const auto account = config.accounts.contains(association.account) ? association.account : "";
    tally.fair_share_points =
        static_cast<int32_t>(weight * factors.at({association.user, account}));
  }
}

}  // namespace troupe
