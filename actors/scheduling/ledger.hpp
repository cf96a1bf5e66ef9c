#pragma once

#include <set>
#include <unordered_map>

#include "protocol/records/node.hpp"
#include "protocol/records/standing.hpp"

namespace troupe {

struct LedgerNode {
  NodeStatus status;    ///< Its `booked` is kept here.
  uint64_t serial = 0;  ///< Of the status.
  uint64_t uses = 0;    ///< Bookings so far.
  std::set<JobId> jobs;
  std::set<uint32_t> gpus_in_use;

  const std::string& name() const { return status.record.facts.name; }
  /// Until a node has joined, what nobody has declared of it is taken to be enough for anything.
  Resources capacity() const;
  Resources free() const;
  /// Whether its actor needs to know its Occupancy.
  bool is_watched() const { return !status.pool.empty() || status.record.intent != Intent::open; }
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

  /// Changes with anything that could change a watched node's Occupancy.
  uint64_t generation() const { return generation_; }

  void update_node(NodeStatus status, uint64_t serial);
  void remove_node(const std::string& name);
  /// Replaces any booking of the job.
  void book(JobId job, Booking booking);
  void release(JobId job);

  /// If the shares' nodes are ready and have them free, completes them with the nodes'
  /// incarnations and with GPU indices.
  bool confirm(std::vector<Share>& shares) const;

 private:
  Nodes nodes_;
  uint64_t generation_ = 0;
  std::unordered_map<JobId, Booking> bookings_;
  std::unordered_map<JobId, uint32_t> elements_booked_;
};

}  // namespace troupe
