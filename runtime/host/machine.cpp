#include "runtime/host/machine.hpp"

#include <unistd.h>

#include <memory>
#include <vector>

#include "runtime/host/attributes.hpp"
#include "runtime/host/machine_gpus.hpp"
#include "runtime/host/machine_topology.hpp"
#include "runtime/posix/logins.hpp"
#include "runtime/posix/whereabouts.hpp"

namespace troupe {
namespace {

using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

std::string short_host_name() {
  const auto name = own_host_name();
  return name.empty() ? "localhost" : name.substr(0, name.find('.'));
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

}  // namespace

NodeFacts measure_machine(const std::optional<config::GpuList>& declared_gpus) {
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
  auto gpus = declared_gpus ? FoundGpus{*declared_gpus} : find_gpus();
  if (gpus.usable.count > 0) capacity.counted.emplace(gpu, gpus.usable.count);
  facts.gpu_types = std::move(gpus.usable.types);
  facts.warnings.insert(facts.warnings.end(), gpus.warnings.begin(), gpus.warnings.end());
  return facts;
}

}  // namespace troupe
