#pragma once

#include <string>
#include <vector>

#include "protocol/records/ids.hpp"

namespace troupe {

struct IndexRange {
  uint32_t first = 0;
  uint32_t last = 0;  ///< An index of the range: `first` plus a multiple of `step`.
  uint32_t step = 1;
  TROUPE_RECORD(IndexRange, first, last, step)

  uint64_t size() const { return uint64_t{last - first} / step + 1; }
};

/// The indices of an array. Its elements take the ids that follow the array's own, in index order,
/// so an element has an id before it has a record.
struct ArraySpec {
  std::vector<IndexRange> ranges;  ///< Ascending; each starts after the last index of the previous.
  std::optional<uint32_t> max_running;
  TROUPE_RECORD(ArraySpec, ranges, max_running)

  uint64_t size() const;
  /// The id of the element with this index, if the array `array` has one.
  std::optional<JobId> element_id(JobId array, uint32_t index) const;
  /// The inverse; `element` must belong to the array.
  uint32_t index_of(JobId array, JobId element) const;
};

/// Like "1-9:2,12%3".
std::string to_text(const ArraySpec& array);

}  // namespace troupe
