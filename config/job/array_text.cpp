#include "config/job/array_text.hpp"

#include <algorithm>

#include "config/scan.hpp"
#include "config/values.hpp"
#include "protocol/records/limits.hpp"

namespace troupe::config {
namespace {

using Ranges = std::vector<IndexRange>;

uint32_t parse_index(std::string_view text, int64_t least = 0) {
  return static_cast<uint32_t>(parse_integer(text, least, limits::array_index));
}

IndexRange parse_range(std::string_view text) {
  const auto [ends, step] = cut(text, ':');
  const auto [first, last] = cut(ends, '-');
  const bool is_single = ends == text && first == ends;
  if (!is_number(trim(first)) || (!is_single && !is_number(trim(last)))) {
    fail_expecting("indices such as 1-100, 0-20:5 or 1,4,9, then perhaps a throttle such as %10",
                   text);
  }
  IndexRange range{parse_index(first), parse_index(is_single ? first : last),
                   ends == text ? 1 : parse_index(step, 1)};
  if (range.last < range.first) fail_expecting("a range that ascends", text);
  range.last -= (range.last - range.first) % range.step;
  if (range.last == range.first) range.step = 1;
  return range;
}

/// Ascending, distinct indices as ranges. Two alone make no stepped range: "1,7" stays as it is.
Ranges folded(const std::vector<uint32_t>& indices) {
  Ranges ranges;
  for (size_t first = 0; first < indices.size();) {
    size_t last = first;
    const uint32_t step = first + 1 < indices.size() ? indices[first + 1] - indices[first] : 1;
    while (last + 1 < indices.size() && indices[last + 1] - indices[last] == step) ++last;
    if (step > 1 && last == first + 1) last = first;
    ranges.push_back({indices[first], indices[last], last == first ? 1 : step});
    first = last + 1;
  }
  return ranges;
}

Ranges normalised(const Ranges& ranges) {
  if (ranges.size() == 1) return ranges;
  std::vector<uint32_t> indices;
  for (const auto& range : ranges) {
    for (uint64_t index = range.first; index <= range.last; index += range.step) {
      indices.push_back(static_cast<uint32_t>(index));
    }
  }
  if (!std::is_sorted(indices.begin(), indices.end())) {
    std::stable_sort(indices.begin(), indices.end());
  }
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return folded(indices);
}

}  // namespace

ArraySpec parse_array(std::string_view text) {
  // Brackets are how listings show an array, and people copy that.
  const auto [list, throttle] = cut(trim(text, "[] "), '%');
  ArraySpec array;
  for (const auto range : split(trim(list, "], "), ",")) array.ranges.push_back(parse_range(range));
  if (array.size() > limits::array_elements) {
    fail_expecting("at most " + std::to_string(limits::array_elements) + " elements", text);
  }
  array.ranges = normalised(array.ranges);
  if (contains(text, '%')) {
    if (const auto most = parse_index(throttle); most > 0) array.max_running = most;
  }
  return array;
}

}  // namespace troupe::config
