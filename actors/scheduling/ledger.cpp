#include "actors/scheduling/ledger.hpp"

#include <algorithm>

#include "protocol/records/limits.hpp"

namespace troupe {
namespace {

/// Like "gpu:a100", or empty if the type is not known.
std::string typed_gpu(const NodeFacts& node, size_t index) {
  const bool is_known = index < node.gpu_types.size() && !node.gpu_types[index].empty();
  return is_known ? (std::string{gpu} + ':').append(node.gpu_types[index]) : "";
}

Resources capacity_of(const NodeRecord& record) {
  auto capacity = record.facts.capacity;
  for (int64_t index = 0; index < capacity.count_of(gpu); ++index) {
    if (const auto name = typed_gpu(record.facts, index); !name.empty()) ++capacity.counted[name];
  }
  if (record.has_joined) return capacity;
  if (capacity.millicpus == 0) capacity.millicpus = int64_t{1} << 32;
  if (capacity.memory_bytes == 0) capacity.memory_bytes = int64_t{1} << 48;
  return capacity;
}

/// First those of the types that it asks for, then any. The share is charged for their types.
void give_gpus(Share& share, const LedgerNode& node) {
  const auto wanted = share.resources.count_of(gpu);
  auto typed_left = share.resources;
  std::set<uint32_t> given;
  for (const bool any_type : {false, true}) {
    for (uint32_t index = 0; index < node.capacity.count_of(gpu); ++index) {
      if (std::ssize(given) == wanted) break;
      if (node.gpus_in_use.contains(index) || given.contains(index)) continue;
      const auto type = typed_gpu(node.status.record.facts, index);
      if (!any_type && typed_left.counted[type]-- <= 0) continue;
      if (any_type && !type.empty()) ++share.resources.counted[type];
      given.insert(index);
    }
  }
  share.gpu_indices.assign(given.begin(), given.end());
}

bool is_private(const LedgerNode& node) { return node.status.record.facts.runs_as.uid != 0; }

int64_t free_millicpus(const LedgerNode& node) {
  return node.capacity.millicpus - node.status.booked.millicpus;
}

void insert_in_order(std::vector<JobId>& jobs, JobId job) {
  jobs.insert(std::ranges::lower_bound(jobs, job), job);
}

bool hold_the_same(const Booking& one, const Booking& other) {
  const auto are_same = [](const Share& first, const Share& second) {
    return first.node == second.node && first.resources == second.resources &&
           first.gpu_indices == second.gpu_indices;
  };
  return one.array() == other.array() && one.holding.licenses == other.holding.licenses &&
         one.holding.circles == other.holding.circles &&
         std::ranges::equal(one.holding.shares, other.holding.shares, are_same);
}

}  // namespace

Instant planned_end(Instant start, std::optional<Duration> run_time) {
  if (run_time) return start + *run_time;
  return start + (start < horizon ? horizon.time_since_epoch() : limits::longest_duration);
}

NodeOrder order_of(const LedgerNode& node, int64_t free_millicpus, Packing packing) {
  const auto& status = node.status;
  return {status.record.power, status.failed_boots, status.weight,
          packing == Packing::pack ? free_millicpus : -free_millicpus, node.name()};
}

Resources LedgerNode::free() const {
  auto left = capacity;
  left -= status.booked;
  return left;
}

uint32_t Ledger::elements_booked(JobId array) const {
  const auto found = elements_booked_.find(array);
  return found == elements_booked_.end() ? 0 : found->second;
}

LedgerNode& Ledger::node_named(const std::string& name) {
  if (const auto known = by_name_.find(name); known != by_name_.end()) return *known->second;
  auto& [key, node] = *nodes_.try_emplace(name).first;
  node.status.record.facts.name = name;
  node.number = numbered_.size();
  numbered_.push_back(&node);
  return *(by_name_[key] = &node);
}

// A node's place among the open ones follows from its state, so each change lies between these two.
void Ledger::close(const LedgerNode& node) {
  open_.erase(order_of(node, free_millicpus(node), packing_));
}

void Ledger::reopen(const LedgerNode& node) {
  refresh_outlook(node);
  if (!node.status.schedulable || free_millicpus(node) <= 0) return;
  open_.emplace(order_of(node, free_millicpus(node), packing_), &node);
}

void Ledger::refresh_outlook(const LedgerNode& node) {
  outlook_.refresh(node.number,
                   node.status.schedulable ? std::optional{free_millicpus(node)} : std::nullopt);
}

void Ledger::set_packing(Packing packing) {
  if (packing == packing_) return;
  packing_ = packing;
  open_.clear();
  for (const auto& [name, node] : nodes_) reopen(node);
}

void Ledger::update_node(NodeStatus status, uint64_t serial) {
  auto& node = node_named(status.record.facts.name);
  close(node);
  private_nodes_ -= is_private(node) ? 1 : 0;
  status.booked = std::move(node.status.booked);
  node.status = std::move(status);
  node.serial = serial;
  node.capacity = capacity_of(node.status.record);
  private_nodes_ += is_private(node) ? 1 : 0;
  reopen(node);
  ++layout_;
}

void Ledger::remove_node(const std::string& name) {
  if (!nodes_.contains(name)) return;
  update_node({.record{.facts{name}, .has_joined = true}}, 0);
  if (!nodes_.at(name).jobs.empty()) return;
  by_name_.erase(name);
  nodes_.erase(name);
}

void Ledger::book(JobId job, Booking booking) {
  const auto& holding = booking.holding;
  // Each change of a running job's record comes this way, and few change more than its end.
  const auto known = bookings_.find(job);
  if (known != bookings_.end() && hold_the_same(known->second, booking)) {
    move_end(job, known->second, booking.expected_end);
    predicted_.erase({known->second.expected_end, job});
    if (booking.is_predicted()) predicted_.emplace(booking.expected_end, job);
    known->second = std::move(booking);
    return;
  }
  release(job);
  for (const auto& share : holding.shares) {
    auto& node = node_named(share.node);
    close(node);
    node.status.booked += share.resources;
    outlook_.add(node.number, booking.expected_end, job, share.resources.millicpus);
    reopen(node);
    insert_in_order(node.jobs, job);
    ++node.uses;
    for (const auto& circle : holding.circles) ++circles_[circle][node.number];
    watched_flips_ += node.is_watched() && node.jobs.size() == 1 ? 1 : 0;
    node.gpus_in_use.insert(share.gpu_indices.begin(), share.gpu_indices.end());
  }
  if (!holding.licenses.empty()) {
    licences_ += {.counted = holding.licenses};
    insert_in_order(licence_holders_, job);
  }
  if (booking.array() != 0) ++elements_booked_[booking.array()];
  if (booking.is_predicted()) predicted_.emplace(booking.expected_end, job);
  bookings_.emplace(job, std::move(booking));
}

void Ledger::move_end(JobId job, const Booking& booking, Instant end) {
  if (end == booking.expected_end) return;
  for (const auto& share : booking.holding.shares) {
    const auto& node = node_named(share.node);
    outlook_.remove(node.number, booking.expected_end, job);
    outlook_.add(node.number, end, job, share.resources.millicpus);
    refresh_outlook(node);
  }
}

std::optional<Booking> Ledger::release(JobId job) {
  auto entry = bookings_.extract(job);
  if (!entry) return std::nullopt;
  auto& booking = entry.mapped();
  for (const auto& share : booking.holding.shares) {
    auto& node = node_named(share.node);
    close(node);
    node.status.booked -= share.resources;
    outlook_.remove(node.number, booking.expected_end, job);
    reopen(node);
    std::erase(node.jobs, job);
    for (const auto& circle : booking.holding.circles) {
      auto& nodes = circles_.at(circle);
      if (--nodes.at(node.number) == 0) nodes.erase(node.number);
      if (nodes.empty()) circles_.erase(circle);
    }
    watched_flips_ += node.is_watched() && node.jobs.empty() ? 1 : 0;
    for (const auto index : share.gpu_indices) node.gpus_in_use.erase(index);
  }
  if (!booking.holding.licenses.empty()) {
    licences_ -= {.counted = booking.holding.licenses};
    std::erase(licence_holders_, job);
  }
  if (booking.array() != 0 && --elements_booked_[booking.array()] == 0) {
    elements_booked_.erase(booking.array());
  }
  predicted_.erase({booking.expected_end, job});
  return std::move(booking);
}

bool Ledger::confirm(std::vector<Share>& shares) const {
  for (auto& share : shares) {
    const auto found = by_name_.find(share.node);
    if (found == by_name_.end()) return false;
    const auto& node = *found->second;
    if (!node.status.is_ready() || !node.free().covers(share.resources)) return false;
    share.incarnation = node.status.incarnation;
    if (share.resources.count_of(gpu) > 0) give_gpus(share, node);
  }
  return true;
}

}  // namespace troupe
