#pragma once

#include "actors/scheduling/ledger.hpp"
#include "protocol/records/cluster_config.hpp"

namespace troupe {

/// What the watched nodes have been told of their use.
class Occupancies {
 public:
  bool is_current(const Ledger& ledger, const std::set<std::string>& wanted) const {
    return ledger.generation() == generation_ && wanted == wanted_;
  }

  /// What to tell which node now. Beside the nodes in `wanted`, each pool's best idle nodes are
  /// wanted, as many as it keeps warm.
  std::map<std::string, Occupancy> changes(const Ledger& ledger,
                                           const std::set<std::string>& wanted,
                                           const ClusterConfig& config);

 private:
  std::map<std::string, Occupancy> told_;
  uint64_t generation_ = 0;
  std::set<std::string> wanted_;
};

}  // namespace troupe
