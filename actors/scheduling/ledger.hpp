#pragma once

#include <set>
#include <unordered_map>

#include "protocol/records/node.hpp"
#include "protocol/records/standing.hpp"

namespace troupe {

struct LedgerNode {
  NodeStatus status;  ///< Its `booked` is kept here.
  std::set<JobId> jobs;
  std::set<uint32_t> gpus_in_use;

  const std::string& name() const { return status.record.facts.name; }
  const Resources& capacity() const { return status.record.facts.capacity; }
  Resources free() const;
};

struct Booking {
  JobId array = 0;  ///< For an element.
  Holding holding;
};

/// Who holds which CPUs, memory and GPUs.
class Ledger {
 public:
  using Nodes = std::map<std::string, LedgerNode, std::less<>>;

  const Nodes& nodes() const { return nodes_; }
  const std::unordered_map<JobId, Booking>& bookings() const { return bookings_; }
  uint32_t elements_booked(JobId array) const;

  void update_node(NodeStatus status);
  /// Replaces any booking of the job.
  void book(JobId job, Booking booking);
  void release(JobId job);

  /// If the shares' nodes are schedulable and have them free, completes them with the nodes'
  /// incarnations and with GPU indices.
  bool confirm(std::vector<Share>& shares) const;

 private:
  Nodes nodes_;
  std::unordered_map<JobId, Booking> bookings_;
  std::unordered_map<JobId, uint32_t> elements_booked_;
};

}  // namespace troupe
