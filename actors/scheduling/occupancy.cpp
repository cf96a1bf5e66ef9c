#include "actors/scheduling/occupancy.hpp"

#include <algorithm>

namespace troupe {

std::map<std::string, Occupancy> Occupancies::changes(const Ledger& ledger,
                                                      const std::set<std::string>& wanted,
                                                      const ClusterConfig& config) {
  generation_ = ledger.generation();
  wanted_ = wanted;
  std::map<std::string, Occupancy> present;
  std::map<std::string, Occupancy> changed;
  std::map<std::string_view, uint32_t> warm;
  std::vector<const LedgerNode*> watched;
  for (const auto& [name, node] : ledger.nodes()) {
    if (node.is_watched()) watched.push_back(&node);
  }
  std::ranges::stable_sort(watched, {}, [](const LedgerNode* node) { return node->status.weight; });
  for (const auto* each : watched) {
    const auto& node = *each;
    const bool is_idle = node.jobs.empty();
    Occupancy occupancy{node.serial, is_idle, wanted.contains(node.name()),
                        is_idle ? node.uses : 0};
    if (const auto pool = config.power.find(node.status.pool);
        pool != config.power.end() && is_idle && !occupancy.wanted && node.status.is_ready()) {
      occupancy.wanted = warm[pool->first]++ < pool->second.keep_warm;
    }
    present.emplace(node.name(), occupancy);
    const auto before = told_.find(node.name());
    if (before == told_.end() || before->second != occupancy)
      changed.emplace(node.name(), occupancy);
  }
  told_ = std::move(present);
  return changed;
}

}  // namespace troupe
