#include "runtime/shepherd/cpus/cpu_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <numeric>

#include "protocol/records/resources.hpp"
#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {
namespace {

bool is_first_of_its_core(uint32_t cpu) {
  const auto threads = read_or_empty("/sys/devices/system/cpu/cpu" + std::to_string(cpu) +
                                     "/topology/thread_siblings_list");
  return parse_number<uint32_t>(threads.substr(0, threads.find_first_of(",-\n"))) == cpu;
}

}  // namespace

std::vector<uint32_t> CpuPool::usable() {
  cpu_set_t allowed{};
  std::vector<uint32_t> cpus;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return cpus;
  for (uint32_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  std::stable_partition(cpus.begin(), cpus.end(), is_first_of_its_core);
  return cpus;
}

CpuPool::CpuPool(std::vector<uint32_t> usable, int64_t offered, std::string_view node_name) {
  if (offered <= 0 || offered > std::ssize(usable)) return;
  preferred_ = std::move(usable);
  // Nodes such as n1 and n2 that share a machine each start in a part of their own.
  const auto number = std::accumulate(node_name.begin(), node_name.end(), size_t{0});
  const auto part = number % (preferred_.size() / offered);
  std::rotate(preferred_.begin(), preferred_.begin() + static_cast<int64_t>(part) * offered,
              preferred_.end());
}

CpuSet CpuPool::all() const {
  CpuSet cpus;
  for (const auto cpu : preferred_) cpus.add(cpu);
  return cpus;
}

CpuSet CpuPool::choose(const AttemptId& attempt, int64_t millicpus) const {
  const auto sibling = held_.lower_bound({attempt, 0});
  if (sibling != held_.end() && sibling->first.attempt == attempt) return sibling->second;
  if (millicpus <= 0 || millicpus % millis_per_cpu != 0) return {};
  CpuSet chosen;
  auto missing = millicpus / millis_per_cpu;
  for (const auto cpu : preferred_) {
    if (holders_.contains(cpu)) continue;
    chosen.add(cpu);
    if (--missing == 0) return chosen;
  }
  return {};
}

void CpuPool::hold(const StepId& step, const CpuSet& cpus) {
  if (cpus.empty() || !held_.emplace(step, cpus).second) return;
  for (const auto cpu : cpus.numbers()) ++holders_[cpu];
}

void CpuPool::release(const StepId& step) {
  const auto held = held_.extract(step);
  if (!held) return;
  for (const auto cpu : held.mapped().numbers()) {
    if (--holders_[cpu] == 0) holders_.erase(cpu);
  }
}

}  // namespace troupe::shepherd
