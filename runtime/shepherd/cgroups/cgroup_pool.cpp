#include "runtime/shepherd/cgroups/cgroup_pool.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "runtime/shepherd/cgroups/own_cgroup.hpp"

namespace troupe::shepherd {
namespace {

constexpr size_t max_spares = 256;

/// A new cpuset of version 1 takes no process until it has memory nodes.
bool inherit_memory_nodes(const Cgroup& cpuset, const Cgroup& parent) {
  // Its ancestors see to balancing. Otherwise each change would rebuild the scheduler's domains.
  cpuset.set("cpuset.sched_load_balance", "0");
  return cpuset.set("cpuset.mems", parent.get("cpuset.mems"));
}

}  // namespace

bool CgroupLease::join_cpuset() const {
  return !cpus.empty() && (!cpuset || cpuset->set("tasks", "0"));
}

void CgroupLease::remove() const {
  cgroup.remove();
  if (cpuset) cpuset->remove();
}

CgroupPool::CgroupPool(const CpuSet& bindable) {
  try {
    const char* choice = std::getenv("TROUPE_CGROUPS");
    if (choice != nullptr && std::string_view{choice} == "off") {
      throw std::runtime_error{"TROUPE_CGROUPS is off"};
    }
    const auto& folder = folder_.emplace(prepare_own_cgroup()).cgroup();
    limits_memory_ =
        folder.version == CgroupVersion::v1 || folder.set("cgroup.subtree_control", "+memory");
  } catch (const std::runtime_error& error) {
    warnings_.push_back(std::string{"cgroups are not available ("} + error.what() +
                        "), so memory limits are not enforced and a dead shepherd's job is found "
                        "by its session and environment");
    return;
  }
  if (!limits_memory_) {
    warnings_.emplace_back(
        "memory limits are not enforced, because the daemon's cgroup cannot hand out the memory "
        "controller; give the daemon a cgroup of its own, as systemd's Delegate=yes does");
  }
  // A cgroup of version 2 that has processes, and so cannot hand out memory, could still hand out
  // cpusets. But that would make it the root of a threaded tree, whose children no job could join.
  has_cpusets_ = limits_memory_ && !bindable.empty() && prepare_cpusets(bindable);
}

bool CgroupPool::prepare_cpusets(const CpuSet& bindable) {
  if (folder_ && folder_->cgroup().version == CgroupVersion::v2) {
    return folder_->parent().set("cgroup.subtree_control", "+cpuset") &&
           folder_->cgroup().set("cpuset.cpus", bindable.text()) &&
           folder_->cgroup().set("cgroup.subtree_control", "+cpuset");
  }
  const auto own = own_cgroup("cpuset");
  if (!own || own->version != CgroupVersion::v1) return false;
  try {
    const auto& folder = cpuset_folder_.emplace(*own).cgroup();
    return inherit_memory_nodes(folder, *own) && folder.set("cpuset.cpus", bindable.text());
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::optional<CgroupLease> CgroupPool::lend(uint64_t memory_limit, const CpuSet& cpus) {
  if (!folder_) return std::nullopt;
  if (!limits_memory_) memory_limit = 0;
  auto lease = take_spare(memory_limit, cpus);
  if (!lease) {
    lease = CgroupLease{folder_->cgroup().child(std::to_string(++created_)), memory_limit};
    lease->cgroup.create();
    try {
      if (memory_limit > 0) lease->cgroup.limit_memory(memory_limit);
    } catch (...) {
      lease->remove();
      throw;
    }
  }
  if (has_cpusets_ && lease->cpus != cpus) set_cpus(*lease, cpus);
  return lease;
}

std::optional<CgroupLease> CgroupPool::take_spare(uint64_t memory_limit, const CpuSet& cpus) {
  auto spare = std::ranges::find_if(spares_, [&](const CgroupLease& lease) {
    return lease.memory_limit == memory_limit && lease.cpus == cpus;
  });
  if (spare == spares_.end()) {
    spare = std::ranges::find(spares_, memory_limit, &CgroupLease::memory_limit);
  }
  if (spare == spares_.end()) return std::nullopt;
  std::iter_swap(spare, spares_.end() - 1);
  auto lease = std::move(spares_.back());
  spares_.pop_back();
  return lease;
}

void CgroupPool::set_cpus(CgroupLease& lease, const CpuSet& cpus) const {
  if (cpuset_folder_ && !lease.cpuset) {
    const auto& folder = cpuset_folder_->cgroup();
    lease.cpuset = folder.child(lease.cgroup.path.substr(lease.cgroup.path.rfind('/') + 1));
    ::mkdir(lease.cpuset->path.c_str(), 0755);
    inherit_memory_nodes(*lease.cpuset, folder);
  }
  // If any of this fails, the step is bound by its affinity.
  const bool is_set = lease.cpuset.value_or(lease.cgroup).set("cpuset.cpus", cpus.text() + '\n');
  lease.cpus = is_set ? cpus : CpuSet{};
}

void CgroupPool::take_back(CgroupLease lease, bool is_reusable) {
  if (is_reusable && spares_.size() < max_spares) {
    spares_.push_back(std::move(lease));
  } else {
    lease.remove();
  }
}

void CgroupPool::remove_spares() {
  for (const auto& spare : std::exchange(spares_, {})) spare.remove();
}

std::array<int, 2> CgroupPool::lock_descriptors() const {
  return {folder_ ? folder_->lock_descriptor() : -1,
          cpuset_folder_ ? cpuset_folder_->lock_descriptor() : -1};
}

void CgroupPool::unlock() {
  if (folder_) folder_->unlock();
  if (cpuset_folder_) cpuset_folder_->unlock();
}

void CgroupPool::remove_abandoned() const {
  if (folder_) folder_->remove_abandoned();
  if (cpuset_folder_) cpuset_folder_->remove_abandoned();
}

}  // namespace troupe::shepherd
