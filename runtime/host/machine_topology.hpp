#pragma once

#include <hwloc.h>

#include <memory>

namespace troupe {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

/// Processors and memory, and only the kind of PCI devices that `pci` keeps, because every start of
/// a daemon waits for this. Null if hwloc fails.
inline Topology load_topology(hwloc_type_filter_e pci = HWLOC_TYPE_FILTER_KEEP_NONE) {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) return {nullptr, hwloc_topology_destroy};
  Topology topology{raw, hwloc_topology_destroy};
  hwloc_topology_set_all_types_filter(raw, HWLOC_TYPE_FILTER_KEEP_NONE);
  hwloc_topology_set_type_filter(raw, HWLOC_OBJ_PCI_DEVICE, pci);
  // This back end would visit each processor in turn, only to add detail.
  hwloc_topology_set_components(raw, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  if (hwloc_topology_load(raw) != 0) topology.reset();
  return topology;
}

}  // namespace troupe
