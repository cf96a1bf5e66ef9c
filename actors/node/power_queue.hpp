#pragma once

#include <map>

#include "protocol/records/cluster_config.hpp"
#include "protocol/records/site_programs.hpp"

namespace troupe {

/// The nodes' wishes that wait for their programs, taken in batches at each pool's rates.
class PowerQueue {
 public:
  struct Batch {
    std::string pool;
    PowerAction action = PowerAction::resume;
    std::vector<PowerWish> wishes;
  };

  /// False if the wish's program has begun already.
  bool add(const PowerWish& wish);
  /// What may begin now. `clock` is any steady one.
  std::vector<Batch> take(const ClusterConfig& config, Duration clock);
  size_t size() const { return waiting_.size(); }

 private:
  /// Spent a node at a time, and refilled over a minute.
  struct Budget {
    double spent = 0;
    Duration at{};
  };

  bool spend(const PowerWish& wish, const PowerPool& pool, Duration clock);

  std::map<std::string, PowerWish> waiting_;  ///< By node.
  std::map<std::string, uint64_t> begun_;     ///< Each node's latest serial.
  std::map<std::pair<std::string, PowerAction>, Budget> budgets_;
};

}  // namespace troupe
