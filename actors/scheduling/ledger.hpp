#pragma once

#include <set>
#include <unordered_map>

#include "actors/scheduling/outlook.hpp"
#include "actors/scheduling/tally.hpp"
#include "protocol/records/node.hpp"
#include "protocol/records/standing.hpp"

namespace troupe {

/// Times from here on stand for "unknown": a job without a time limit is planned to end then, after
/// all that have one, and after those without that started before it.
inline constexpr Instant horizon{Duration::max() / 2};

Instant planned_end(Instant start, std::optional<Duration> run_time);

struct LedgerNode {
  NodeStatus status;    ///< Its `booked` is kept here.
  uint64_t serial = 0;  ///< Of the status.
  /// With its GPUs by type too. Until a node has joined, what nobody has declared of it is taken to
  /// be enough for anything.
  Resources capacity;
  size_t number = 0;        ///< In the Outlook.
  uint64_t uses = 0;        ///< Bookings so far.
  std::vector<JobId> jobs;  ///< Ascending.
  std::set<uint32_t> gpus_in_use;

  const std::string& name() const { return status.record.facts.name; }
  Resources free() const;
  /// Whether its actor needs to know its Occupancy.
  bool is_watched() const { return !status.pool.empty() || status.record.intent != Intent::open; }
};

/// The order in which nodes are tried: those that are on, then booting, then off; then by weight.
using NodeOrder = std::tuple<Power, uint32_t, int32_t, int64_t, std::string_view>;
NodeOrder order_of(const LedgerNode& node, int64_t free_millicpus, Packing packing);

struct Booking {
  JobRef ref;
  Tally* tally = nullptr;
  Holding holding;
  std::optional<Duration> run_time;  ///< What the plans go by: its time limit, or a prediction.
  Instant expected_end;

  /// 0 unless it is an element.
  JobId array() const { return ref.index ? ref.id : 0; }
  bool is_predicted() const { return run_time != holding.time_limit; }
};

/// Who holds which CPUs, memory, GPUs and licences.
class Ledger {
 public:
  using Nodes = std::map<std::string, LedgerNode, std::less<>>;

  const Nodes& nodes() const { return nodes_; }
  /// The schedulable nodes that have a CPU free.
  const std::map<NodeOrder, const LedgerNode*>& open_nodes() const { return open_; }
  const Outlook& outlook() const { return outlook_; }
  const LedgerNode& node_numbered(size_t number) const { return *numbered_[number]; }
  /// Whether some node runs only one user's jobs.
  bool has_private_nodes() const { return private_nodes_ > 0; }

  const std::unordered_map<JobId, Booking>& bookings() const { return bookings_; }
  /// The bookings that are planned by a prediction rather than by their time limit.
  const std::set<std::pair<Instant, JobId>>& by_predicted_end() const { return predicted_; }
  uint32_t elements_booked(JobId array) const;
  const Resources& licences_in_use() const { return licences_; }
  const std::vector<JobId>& licence_holders() const { return licence_holders_; }
  /// For each circle of a spread, how many of its jobs each node has, by the node's number.
  const std::map<std::string, std::map<size_t, uint32_t>>& circles() const { return circles_; }

  /// Changes with any node's status.
  uint64_t layout() const { return layout_; }
  /// Changes with anything that could change a watched node's Occupancy.
  uint64_t generation() const { return layout_ + watched_flips_; }

  void set_packing(Packing packing);
  void update_node(NodeStatus status, uint64_t serial);
  void remove_node(const std::string& name);
  /// Replaces any booking that the job has.
  void book(JobId job, Booking booking);
  std::optional<Booking> release(JobId job);

  /// If the shares' nodes are ready and have them free, completes them with the nodes'
  /// incarnations and with GPU indices.
  bool confirm(std::vector<Share>& shares) const;

 private:
  LedgerNode& node_named(const std::string& name);
  void close(const LedgerNode& node);
  void reopen(const LedgerNode& node);
  void refresh_outlook(const LedgerNode& node);
  void move_end(JobId job, const Booking& booking, Instant end);

  Nodes nodes_;
  std::map<NodeOrder, const LedgerNode*> open_;
  std::unordered_map<std::string_view, LedgerNode*> by_name_;
  std::vector<const LedgerNode*> numbered_;
  Outlook outlook_;
  Packing packing_ = Packing::pack;
  size_t private_nodes_ = 0;
  uint64_t layout_ = 0;
  uint64_t watched_flips_ = 0;

  std::unordered_map<JobId, Booking> bookings_;
  std::set<std::pair<Instant, JobId>> predicted_;
  std::unordered_map<JobId, uint32_t> elements_booked_;
  std::map<std::string, std::map<size_t, uint32_t>> circles_;
  Resources licences_;
  std::vector<JobId> licence_holders_;  ///< Ascending.
};

}  // namespace troupe
