#include "protocol/records/resources.hpp"

#include <algorithm>

#include "protocol/records/text.hpp"

namespace troupe {

int64_t Resources::count_of(std::string_view name) const {
  const auto found = counted.find(name);
  return found == counted.end() ? 0 : found->second;
}

bool Resources::covers(const Resources& need) const {
  return millicpus >= need.millicpus && memory_bytes >= need.memory_bytes &&
         std::ranges::all_of(need.counted,
                             [&](const auto& item) { return count_of(item.first) >= item.second; });
}

Resources& Resources::operator+=(const Resources& other) {
  millicpus += other.millicpus;
  memory_bytes += other.memory_bytes;
  for (const auto& [name, count] : other.counted) {
    if ((counted[name] += count) == 0) counted.erase(name);
  }
  return *this;
}

Resources& Resources::operator-=(const Resources& other) { return *this += other * -1; }

Resources operator*(Resources resources, int64_t times) {
  if (times == 0) return {};
  resources.millicpus *= times;
  resources.memory_bytes *= times;
  for (auto& item : resources.counted) item.second *= times;
  return resources;
}

std::string cpus_text(int64_t millicpus) {
  if (millicpus % millis_per_cpu == 0) return counted(millicpus / millis_per_cpu, "CPU");
  auto decimals = std::to_string(millis_per_cpu + millicpus % millis_per_cpu).substr(1);
  decimals.erase(decimals.find_last_not_of('0') + 1);
  return std::to_string(millicpus / millis_per_cpu) + '.' + decimals + " CPUs";
}

std::string to_text(const Resources& resources) {
  std::vector<std::string> parts{cpus_text(resources.millicpus)};
  if (resources.memory_bytes > 0) parts.push_back(size_text(resources.memory_bytes) + " of memory");
  for (const auto& [name, count] : resources.counted) {
    parts.push_back(std::to_string(count) + ' ' + name);
  }
  return join(parts, ", ");
}

}  // namespace troupe
