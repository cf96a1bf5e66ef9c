#include "runtime/gateway/actor/admitting.hpp"

namespace troupe {

Refusal raised_priority() { return only_admins_may("raise a priority above 0"); }

Admit admission_of(const JobSpec& spec, const User& owner, uint64_t units,
                   const ClusterConfig& config) {
  auto demand = demand_of(spec);
  const auto window = config.reservations.find(spec.policies.reservation);
  if (window != config.reservations.end() && !window->second.all_nodes) {
    for (auto& chunk : demand.chunks) chunk.constraints.push_back({"name", window->second.nodes});
  }
  return {std::move(demand), owner.uid, association_of(spec, owner), units};
}

}  // namespace troupe
