#include "runtime/shepherd/cgroups/cgroup_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <stdexcept>

#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::string_view folder_prefix = "troupe-jobs-";

Fd lock_folder(const Cgroup& folder, int mode) {
  Fd lock{::open(folder.path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  return lock && ::flock(lock.get(), mode | LOCK_NB) == 0 ? std::move(lock) : Fd{};
}

void remove_if_unlocked(const Cgroup& folder) {
  if (const auto lock = lock_folder(folder, LOCK_EX)) folder.remove();
}

}  // namespace

CgroupFolder::CgroupFolder(Cgroup parent) : parent_{std::move(parent)} {
  // Until it is locked, a new folder looks abandoned and may be removed.
  for (int tries = 0; tries < 5; ++tries) {
    folder_ = parent_.child(std::string{folder_prefix} + random_name());
    folder_.create();
    lock_ = lock_folder(folder_, LOCK_SH);
    if (lock_ && ::access(folder_.path.c_str(), F_OK) == 0) return;
    folder_.remove();
  }
  throw std::runtime_error{"cannot lock the cgroup " + folder_.path};
}

CgroupFolder::~CgroupFolder() {
  unlock();
  remove_if_unlocked(folder_);
}

void CgroupFolder::remove_abandoned() const {
  for (const auto& name : names_in(parent_.path)) {
    if (name.starts_with(folder_prefix)) remove_if_unlocked(parent_.child(name));
  }
}

}  // namespace troupe::shepherd
