#include "runtime/shepherd/cgroups/cgroup_pool.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "runtime/shepherd/cgroups/own_cgroup.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::string_view folder_prefix = "troupe-jobs-";
constexpr size_t max_spares = 256;

Fd lock_folder(const Cgroup& folder, int mode) {
  Fd lock{::open(folder.path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  return lock && ::flock(lock.get(), mode | LOCK_NB) == 0 ? std::move(lock) : Fd{};
}

}  // namespace

CgroupPool::CgroupPool() {
  try {
    const char* choice = std::getenv("TROUPE_CGROUPS");
    if (choice != nullptr && std::string_view{choice} == "off") {
      throw std::runtime_error{"TROUPE_CGROUPS is off"};
    }
    create_folder(prepare_own_cgroup());
  } catch (const std::runtime_error& error) {
    warnings_.push_back(std::string{"cgroups are not available ("} + error.what() +
                        "), so memory limits are not enforced and a dead shepherd's job is found "
                        "by its session and environment");
    return;
  }
  limits_memory_ =
      folder_.version == CgroupVersion::v1 || folder_.set("cgroup.subtree_control", "+memory");
  if (!limits_memory_) {
    warnings_.emplace_back(
        "memory limits are not enforced, because the daemon's cgroup cannot hand out the memory "
        "controller; give the daemon a cgroup of its own, as systemd's Delegate=yes does");
  }
}

CgroupPool::~CgroupPool() {
  remove_spares();
  unlock();
  if (const auto last_user = lock_folder(folder_, LOCK_EX)) folder_.remove();
}

void CgroupPool::create_folder(const Cgroup& own) {
  // Until it is locked, a new folder looks abandoned and may be removed.
  for (int tries = 0; tries < 5; ++tries) {
    folder_ = own.child(std::string{folder_prefix} + random_name());
    folder_.create();
    lock_ = lock_folder(folder_, LOCK_SH);
    if (lock_ && ::access(folder_.path.c_str(), F_OK) == 0) {
      own_ = own;
      return;
    }
    folder_.remove();
  }
  throw std::runtime_error{"cannot lock the cgroup " + folder_.path};
}

std::optional<CgroupLease> CgroupPool::lend(uint64_t memory_limit) {
  if (!own_) return std::nullopt;
  if (!limits_memory_) memory_limit = 0;
  const auto spare = std::ranges::find(spares_, memory_limit, &CgroupLease::memory_limit);
  if (spare != spares_.end()) {
    std::iter_swap(spare, spares_.end() - 1);
    auto lease = std::move(spares_.back());
    spares_.pop_back();
    return lease;
  }
  CgroupLease lease{folder_.child(std::to_string(++created_)), memory_limit};
  lease.cgroup.create();
  try {
    if (memory_limit > 0) lease.cgroup.limit_memory(memory_limit);
  } catch (...) {
    lease.cgroup.remove();
    throw;
  }
  return lease;
}

void CgroupPool::take_back(CgroupLease lease, bool is_reusable) {
  if (is_reusable && spares_.size() < max_spares) {
    spares_.push_back(std::move(lease));
  } else {
    lease.cgroup.remove();
  }
}

void CgroupPool::remove_spares() {
  for (const auto& spare : std::exchange(spares_, {})) spare.cgroup.remove();
}

void CgroupPool::remove_abandoned() const {
  if (!own_) return;
  for (const auto& name : names_in(own_->path)) {
    if (!name.starts_with(folder_prefix)) continue;
    const auto folder = own_->child(name);
    if (const auto lock = lock_folder(folder, LOCK_EX)) folder.remove();
  }
}

}  // namespace troupe::shepherd
