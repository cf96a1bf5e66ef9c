#include "protocol/records/range_set.hpp"

#include <algorithm>

namespace troupe {

uint64_t RangeSet::size() const {
  uint64_t total = 0;
  for (const auto& run : runs) total += run.end - run.begin;
  return total;
}

bool RangeSet::contains(uint64_t member) const {
  const auto run = std::ranges::upper_bound(runs, member, {}, &Run::end);
  return run != runs.end() && run->begin <= member;
}

void RangeSet::add(Run run) {
  if (run.begin >= run.end) return;
  const auto first = std::ranges::lower_bound(runs, run.begin, {}, &Run::end);
  const auto last = std::ranges::upper_bound(runs, run.end, {}, &Run::begin);
  if (first != last) run = {std::min(run.begin, first->begin), std::max(run.end, (last - 1)->end)};
  runs.insert(runs.erase(first, last), run);
}

void RangeSet::add(const RangeSet& other) {
  if (other.runs.size() == 1) return add(other.runs.front());
  // In ascending order each run lands at the end, where it moves no others.
  std::vector<Run> ascending(runs.size() + other.runs.size());
  std::ranges::merge(runs, other.runs, ascending.begin(), {}, &Run::begin, &Run::begin);
  runs.clear();
  for (const auto& run : ascending) add(run);
}

void RangeSet::remove(Run run) {
  if (run.begin >= run.end) return;
  const auto first = std::ranges::upper_bound(runs, run.begin, {}, &Run::end);
  const auto last = std::ranges::lower_bound(runs, run.end, {}, &Run::begin);
  if (first == last) return;
  const Run before{first->begin, run.begin};
  const Run after{run.end, (last - 1)->end};
  runs.erase(first, last);
  add(before);
  add(after);
}

void RangeSet::remove(const RangeSet& other) {
  if (other.runs.size() == 1) return remove(other.runs.front());
  RangeSet kept;
  for (auto run : runs) {
    auto hole = std::ranges::upper_bound(other.runs, run.begin, {}, &Run::end);
    for (; hole != other.runs.end() && hole->begin < run.end; ++hole) {
      kept.add(Run{run.begin, hole->begin});
      run.begin = hole->end;
    }
    kept.add(run);
  }
  *this = std::move(kept);
}

RangeSet difference(RangeSet left, const RangeSet& right) {
  left.remove(right);
  return left;
}

RangeSet intersection(const RangeSet& left, const RangeSet& right) {
  return difference(left, difference(left, right));
}

}  // namespace troupe
