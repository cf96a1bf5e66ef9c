#include "actors/scheduling/outlook.hpp"

#include <algorithm>

#include "protocol/records/resources.hpp"

namespace troupe {
namespace {

int64_t millicpus_of_size(size_t size) { return size == 0 ? 1 : millis_per_cpu << (size - 1); }

}  // namespace

void Outlook::know(size_t node) {
  if (node < releases_.size()) return;
  releases_.resize(node + 1);
  for (auto& times : free_at_) times.resize(node + 1, Instant::max());
}

void Outlook::add(size_t node, Instant end, JobId job, int64_t millicpus) {
  know(node);
  const Release release{end, job, millicpus};
  releases_[node].insert(std::ranges::lower_bound(releases_[node], release), release);
}

void Outlook::remove(size_t node, Instant end, JobId job) {
  releases_[node].erase(std::ranges::lower_bound(releases_[node], Release{end, job}));
}

void Outlook::refresh(size_t node, std::optional<int64_t> free_millicpus) {
  know(node);
  auto at = Instant::min();
  auto next = releases_[node].begin();
  for (size_t size = 0; size < sizes; ++size) {
    const auto wanted = millicpus_of_size(size);
    for (; free_millicpus && *free_millicpus < wanted && next != releases_[node].end(); ++next) {
      *free_millicpus += next->millicpus;
      at = next->at;
    }
    free_at_[size][node] = free_millicpus >= wanted ? at : Instant::max();
  }
}

std::span<const Instant> Outlook::not_before(int64_t millicpus) const {
  size_t size = 0;
  while (size + 1 < sizes && millicpus_of_size(size + 1) <= millicpus) ++size;
  return free_at_[size];
}

}  // namespace troupe
