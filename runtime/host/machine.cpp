#include "runtime/host/machine.hpp"

#include <hwloc.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <filesystem>
#include <memory>
#include <vector>

#include "runtime/host/attributes.hpp"

namespace troupe {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

std::string short_host_name() {
  std::array<char, HOST_NAME_MAX + 1> buffer{};
  ::gethostname(buffer.data(), buffer.size() - 1);
  const std::string name = buffer.data();
  return name.empty() ? "localhost" : name.substr(0, name.find('.'));
}

/// Named by its number if it has no name.
User own_user() {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> texts(size_t{16} << 10);
  ::getpwuid_r(::geteuid(), &entry, texts.data(), texts.size(), &found);
  return {::geteuid(), ::getegid(), found != nullptr ? entry.pw_name : std::to_string(::geteuid())};
}

/// Processors and memory only, because every start of a daemon waits for this.
Topology load_topology() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) return {nullptr, hwloc_topology_destroy};
  Topology topology{raw, hwloc_topology_destroy};
  hwloc_topology_set_all_types_filter(raw, HWLOC_TYPE_FILTER_KEEP_NONE);
  // This back end would visit each processor in turn, only to add detail.
  hwloc_topology_set_components(raw, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  if (hwloc_topology_load(raw) != 0) topology.reset();
  return topology;
}

int64_t allowed_cpus(hwloc_topology_t topology) {
  const auto* in_cpuset = hwloc_topology_get_allowed_cpuset(topology);
  const CpuSet bound{hwloc_bitmap_alloc(), hwloc_bitmap_free};
  if (hwloc_get_cpubind(topology, bound.get(), HWLOC_CPUBIND_PROCESS) != 0) {
    return hwloc_bitmap_weight(in_cpuset);
  }
  hwloc_bitmap_and(bound.get(), bound.get(), in_cpuset);
  return hwloc_bitmap_weight(bound.get());
}

/// Those that CUDA_VISIBLE_DEVICES can name.
int64_t count_gpus() {
  std::error_code no_driver;
  return std::distance(std::filesystem::directory_iterator{"/proc/driver/nvidia/gpus", no_driver},
                       {});
}

}  // namespace

NodeFacts measure_machine() {
  NodeFacts facts{
      .name = short_host_name(), .attributes = machine_attributes(), .runs_as = own_user()};
  auto& capacity = facts.capacity;
  if (const auto topology = load_topology()) {
    capacity.millicpus = allowed_cpus(topology.get()) * millis_per_cpu;
    capacity.memory_bytes = static_cast<int64_t>(hwloc_get_root_obj(topology.get())->total_memory);
  } else {
    capacity.millicpus = ::sysconf(_SC_NPROCESSORS_ONLN) * millis_per_cpu;
    capacity.memory_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
    facts.warnings.emplace_back("hwloc could not measure this machine, so all of it is offered");
  }
  if (const auto gpus = count_gpus(); gpus > 0) capacity.counted.emplace(gpu, gpus);
  return facts;
}

}  // namespace troupe
