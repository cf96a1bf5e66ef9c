#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/records/record.hpp"

namespace troupe::shepherd {

/// CPUs by the kernel's numbers. A mask, so that any set fits into a step's claim.
struct CpuSet {
  std::vector<uint64_t> mask;
  TROUPE_RECORD(CpuSet, mask)
  bool operator==(const CpuSet&) const = default;

  bool empty() const { return mask.empty(); }
  void add(uint32_t cpu);
  std::vector<uint32_t> numbers() const;
  /// Like "0,2,3", as cgroups take it.
  std::string text() const;

  /// Sets the affinity of the calling process. If all have gone offline, it stays unbound.
  void bind() const;
};

}  // namespace troupe::shepherd
