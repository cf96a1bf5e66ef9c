#include "runtime/shepherd/cpus/cpu_set.hpp"

#include <sched.h>

#include <algorithm>

namespace troupe::shepherd {
namespace {

constexpr uint32_t cpus_per_word = 64;

}  // namespace

void CpuSet::add(uint32_t cpu) {
  mask.resize(std::max<size_t>(mask.size(), cpu / cpus_per_word + 1));
  mask[cpu / cpus_per_word] |= uint64_t{1} << (cpu % cpus_per_word);
}

std::vector<uint32_t> CpuSet::numbers() const {
  std::vector<uint32_t> cpus;
  for (uint32_t cpu = 0; cpu < mask.size() * cpus_per_word; ++cpu) {
    if ((mask[cpu / cpus_per_word] >> (cpu % cpus_per_word) & 1) != 0) cpus.push_back(cpu);
  }
  return cpus;
}

std::string CpuSet::text() const {
  std::string list;
  for (const auto cpu : numbers()) list.append(list.empty() ? "" : ",") += std::to_string(cpu);
  return list;
}

void CpuSet::bind() const {
  cpu_set_t set{};
  for (const auto cpu : numbers()) CPU_SET(cpu, &set);
  ::sched_setaffinity(0, sizeof set, &set);
}

}  // namespace troupe::shepherd
