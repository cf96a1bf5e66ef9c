#include "protocol/records/array_spec.hpp"

#include <stdexcept>

namespace troupe {

uint64_t ArraySpec::size() const {
  uint64_t total = 0;
  for (const auto& range : ranges) total += range.size();
  return total;
}

std::optional<JobId> ArraySpec::element_id(JobId array, uint32_t index) const {
  JobId first_id = array + 1;
  for (const auto& range : ranges) {
    if (index >= range.first && index <= range.last && (index - range.first) % range.step == 0) {
      return first_id + (index - range.first) / range.step;
    }
    first_id += range.size();
  }
  return std::nullopt;
}

uint32_t ArraySpec::index_of(JobId array, JobId element) const {
  uint64_t position = element - array - 1;
  for (const auto& range : ranges) {
    if (position < range.size()) return static_cast<uint32_t>(range.first + position * range.step);
    position -= range.size();
  }
  throw std::out_of_range{"job " + std::to_string(element) + " is not an element of this array"};
}

std::string to_text(const ArraySpec& array) {
  std::string text;
  for (const auto& range : array.ranges) {
    text += (text.empty() ? "" : ",") + std::to_string(range.first);
    if (range.last == range.first) continue;
    text += '-' + std::to_string(range.last);
    if (range.step != 1) text += ':' + std::to_string(range.step);
  }
  return array.max_running ? text + '%' + std::to_string(*array.max_running) : text;
}

}  // namespace troupe
