#include "actors/scheduling/ledger.hpp"

namespace troupe {

Resources LedgerNode::capacity() const {
  auto capacity = status.record.facts.capacity;
  if (status.record.has_joined) return capacity;
  if (capacity.millicpus == 0) capacity.millicpus = int64_t{1} << 32;
  if (capacity.memory_bytes == 0) capacity.memory_bytes = int64_t{1} << 48;
  return capacity;
}

Resources LedgerNode::free() const {
  auto left = capacity();
  left -= status.booked;
  return left;
}

uint32_t Ledger::elements_booked(JobId array) const {
  const auto found = elements_booked_.find(array);
  return found == elements_booked_.end() ? 0 : found->second;
}

void Ledger::update_node(NodeStatus status, uint64_t serial) {
  auto& node = nodes_[status.record.facts.name];
  status.booked = std::move(node.status.booked);
  node.status = std::move(status);
  node.serial = serial;
  ++generation_;
}

void Ledger::remove_node(const std::string& name) {
  const auto node = nodes_.find(name);
  if (node != nodes_.end() && node->second.jobs.empty()) nodes_.erase(node);
}

void Ledger::book(JobId job, Booking booking) {
  release(job);
  for (const auto& share : booking.holding.shares) {
    auto& node = nodes_[share.node];
    node.status.record.facts.name = share.node;
    node.status.booked += share.resources;
    node.jobs.insert(job);
    ++node.uses;
    generation_ += node.is_watched() && node.jobs.size() == 1 ? 1 : 0;
    node.gpus_in_use.insert(share.gpu_indices.begin(), share.gpu_indices.end());
  }
  if (booking.array != 0) ++elements_booked_[booking.array];
  bookings_.emplace(job, std::move(booking));
}

void Ledger::release(JobId job) {
  const auto entry = bookings_.extract(job);
  if (!entry) return;
  const auto& booking = entry.mapped();
  for (const auto& share : booking.holding.shares) {
    auto& node = nodes_.at(share.node);
    node.status.booked -= share.resources;
    node.jobs.erase(job);
    generation_ += node.is_watched() && node.jobs.empty() ? 1 : 0;
    for (const auto index : share.gpu_indices) node.gpus_in_use.erase(index);
  }
  if (booking.array != 0 && --elements_booked_[booking.array] == 0) {
    elements_booked_.erase(booking.array);
  }
}

bool Ledger::confirm(std::vector<Share>& shares) const {
  for (auto& share : shares) {
    const auto found = nodes_.find(share.node);
    if (found == nodes_.end()) return false;
    const auto& node = found->second;
    if (!node.status.is_ready() || !node.free().covers(share.resources)) return false;
    share.incarnation = node.status.incarnation;
    for (uint32_t index = 0; std::ssize(share.gpu_indices) < share.resources.count_of(gpu);
         ++index) {
      if (!node.gpus_in_use.contains(index)) share.gpu_indices.push_back(index);
    }
  }
  return true;
}

}  // namespace troupe
