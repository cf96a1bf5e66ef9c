#include "runtime/replay/model/workload.hpp"

#include "protocol/records/text.hpp"

namespace troupe::replay {

uint64_t Workload::skipped_count() const {
  uint64_t sum = 0;
  for (const auto& [cause, count] : skipped) sum += count;
  return sum;
}

std::string Workload::skipped_text() const {
  std::vector<std::string> parts;
  parts.reserve(skipped.size());
  for (const auto& [cause, count] : skipped) parts.push_back(std::to_string(count) + ' ' + cause);
  return counted(skipped_count(), "job") + " (" + join(parts, "; ") + ')';
}

int64_t millicpus_of(const Demand& demand) {
  int64_t sum = 0;
  for (const auto& chunk : demand.chunks) sum += chunk.each.millicpus * chunk.count;
  return sum;
}

int64_t millicpus_of(const std::vector<Share>& shares) {
  int64_t sum = 0;
  for (const auto& share : shares) sum += share.resources.millicpus;
  return sum;
}

}  // namespace troupe::replay
