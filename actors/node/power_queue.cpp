#include "actors/node/power_queue.hpp"

#include <algorithm>

namespace troupe {

bool PowerQueue::add(const PowerWish& wish) {
  waiting_.erase(wish.node);
  if (!wish.action) return true;
  if (const auto begun = begun_.find(wish.node);
      begun != begun_.end() && begun->second == wish.serial) {
    return false;
  }
  waiting_.emplace(wish.node, wish);
  return true;
}

bool PowerQueue::spend(const PowerWish& wish, const PowerPool& pool, Duration clock) {
  if (wish.action == PowerAction::resume_failed) return true;
  const double rate = wish.action == PowerAction::resume ? pool.resume_rate : pool.suspend_rate;
  auto& budget = budgets_[{wish.pool, *wish.action}];
  const std::chrono::duration<double, std::ratio<60>> minutes = clock - budget.at;
  budget = {std::max(budget.spent - minutes.count() * rate, 0.0), clock};
  if (budget.spent + 1 > rate) return false;
  ++budget.spent;
  return true;
}

std::vector<PowerQueue::Batch> PowerQueue::take(const ClusterConfig& config, Duration clock) {
  std::vector<Batch> batches;
  std::map<std::pair<std::string, PowerAction>, size_t> filling;
  std::erase_if(waiting_, [&](const auto& entry) {
    const auto& wish = entry.second;
    const auto pool = config.power.find(wish.pool);
    if (pool == config.power.end()) return true;
    if (!spend(wish, pool->second, clock)) return false;
    auto& index = filling.try_emplace({wish.pool, *wish.action}, SIZE_MAX).first->second;
    if (index == SIZE_MAX || batches[index].wishes.size() >= pool->second.batch) {
      index = batches.size();
      batches.push_back({wish.pool, *wish.action});
    }
    batches[index].wishes.push_back(wish);
    begun_[wish.node] = wish.serial;
    return true;
  });
  return batches;
}

}  // namespace troupe
