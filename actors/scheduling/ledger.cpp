#include "actors/scheduling/ledger.hpp"

namespace troupe {

Resources LedgerNode::free() const {
  auto left = capacity();
  left -= status.booked;
  return left;
}

uint32_t Ledger::elements_booked(JobId array) const {
  const auto found = elements_booked_.find(array);
  return found == elements_booked_.end() ? 0 : found->second;
}

void Ledger::update_node(NodeStatus status) {
  auto& node = nodes_[status.record.facts.name];
  status.booked = std::move(node.status.booked);
  node.status = std::move(status);
}

void Ledger::book(JobId job, Booking booking) {
  release(job);
  for (const auto& share : booking.holding.shares) {
    auto& node = nodes_[share.node];
    node.status.record.facts.name = share.node;
    node.status.booked += share.resources;
    node.jobs.insert(job);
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
    for (const auto index : share.gpu_indices) node.gpus_in_use.erase(index);
  }
  if (booking.array != 0 && --elements_booked_[booking.array] == 0) {
    elements_booked_.erase(booking.array);
  }
}

bool Ledger::confirm(std::vector<Share>& shares) const {
  for (auto& share : shares) {
    const auto& node = nodes_.at(share.node);
    if (!node.status.schedulable || !node.free().covers(share.resources)) return false;
    share.incarnation = node.status.incarnation;
    for (uint32_t index = 0; std::ssize(share.gpu_indices) < share.resources.count_of(gpu);
         ++index) {
      if (!node.gpus_in_use.contains(index)) share.gpu_indices.push_back(index);
    }
  }
  return true;
}

}  // namespace troupe
