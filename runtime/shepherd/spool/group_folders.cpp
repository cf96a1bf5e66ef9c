#include "runtime/shepherd/spool/group_folders.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <map>

#include "runtime/shepherd/system/credentials.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/removal.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::chrono::hours folder_lifetime{24};
/// However short the disk, a client gets this long to fetch the logs.
constexpr std::chrono::seconds least_folder_lifetime{10};

struct FinishedFolder {
  std::string name;
  uid_t uid;
  gid_t gid;
};

std::multimap<Instant, FinishedFolder> finished_folders(const Spool& spool) {
  std::multimap<Instant, FinishedFolder> finished;
  for (auto& name : names_in(".")) {
    const auto step = parse_step_name(name);
    if (step && ::access(spool.step_file(*step).c_str(), F_OK) == 0) continue;
    struct stat info {};
    if (::lstat(name.c_str(), &info) != 0) continue;
    // Its owner can put the first of these into the future.
    finished.emplace(std::min(as_instant(info.st_mtim), as_instant(info.st_ctim)),
                     FinishedFolder{std::move(name), info.st_uid, info.st_gid});
  }
  return finished;
}

}  // namespace

void create_group_folder(const Spool& spool, const StepId& step, const User& owner) {
  const auto path = spool.group_folder(step);
  // One that is there was an earlier cluster's, and is left to the purge.
  if (::access(path.c_str(), F_OK) == 0) {
    std::ignore = std::rename(path.c_str(), (path + '-' + random_name()).c_str());
  }
  if (::mkdir(path.c_str(), 0700) != 0 ||
      (must_become(owner) && ::chown(path.c_str(), owner.uid, owner.gid) != 0)) {
    throw_errno("cannot create the job's folder " + path);
  }
}

void retire_group_folder(const Spool& spool, const StepId& step) {
  ::utimensat(AT_FDCWD, spool.group_folder(step).c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
}

void purge_group_folders(const Spool& spool) {
  // From here on, their owners need no right to enter the daemon's home.
  if (::chdir(spool.groups_folder().c_str()) != 0) return;
  const auto finished = finished_folders(spool);
  auto left = finished.size();
  for (const auto& [since, folder] : finished) {
    const auto age = wall_clock() - since;
    const bool must_go = age > folder_lifetime || left > most_finished_folders ||
                         (age > least_folder_lifetime && DiskRoom::at(".").is_short());
    if (!must_go) return;
    remove_as(folder.uid, folder.gid, folder.name);
    ::rmdir(folder.name.c_str());  // Its owner could only empty it.
    --left;
  }
}

}  // namespace troupe::shepherd
