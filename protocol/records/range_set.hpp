#pragma once

#include <cstdint>
#include <vector>

#include "protocol/records/record.hpp"

namespace troupe {

/// A set of job ids kept as runs, so that a million neighbours cost one entry.
struct RangeSet {
  struct Run {
    uint64_t begin = 0;
    uint64_t end = 0;  ///< One past the last.
    TROUPE_RECORD(Run, begin, end)
    bool operator==(const Run&) const = default;
  };

  std::vector<Run> runs;  ///< Sorted, and no two touch.
  TROUPE_RECORD(RangeSet, runs)
  bool operator==(const RangeSet&) const = default;

  static RangeSet of(uint64_t member) { return {{{member, member + 1}}}; }

  bool empty() const { return runs.empty(); }
  uint64_t size() const;
  bool contains(uint64_t member) const;

  void add(Run run);
  void add(uint64_t member) { add(Run{member, member + 1}); }
  void add(const RangeSet& other);
  void remove(Run run);
  void remove(uint64_t member) { remove(Run{member, member + 1}); }
  void remove(const RangeSet& other);
};

RangeSet difference(RangeSet left, const RangeSet& right);
RangeSet intersection(const RangeSet& left, const RangeSet& right);

}  // namespace troupe
