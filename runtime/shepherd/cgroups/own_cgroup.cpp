#include "runtime/shepherd/cgroups/own_cgroup.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <stdexcept>

#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::string_view daemon_leaf = "trouped";

/// From lines such as "4:memory:/a/b" and, for version 2, "0::/a/b".
std::optional<std::string_view> membership(std::string_view memberships, CgroupVersion version,
                                           std::string_view controller) {
  for (auto line : split(memberships, '\n')) {
    line.remove_prefix(line.find(':') + 1);
    const auto controllers = line.substr(0, line.find(':'));
    if (version == CgroupVersion::v1 ? lists(controllers, ',', controller) : controllers.empty()) {
      return line.substr(line.find(':') + 1);
    }
  }
  return std::nullopt;
}

/// From lines such as "40 36 0:36 ROOT POINT rw - cgroup cgroup rw,memory".
std::optional<std::string> mounted_path(std::string_view mounts, CgroupVersion version,
                                        std::string_view controller, std::string_view member) {
  for (const auto line : split(mounts, '\n')) {
    const auto fields = split(line, ' ');
    if (fields.size() < 10) continue;
    const auto type = fields[fields.size() - 3];
    const bool fits = version == CgroupVersion::v1
                          ? type == "cgroup" && lists(fields.back(), ',', controller)
                          : type == "cgroup2";
    // A container sees only a part of the hierarchy.
    const auto root = fields[3] == "/" ? "" : fields[3];
    if (!fits || !member.starts_with(root)) continue;
    const auto rest = member.substr(root.size());
    if (!rest.empty() && (!rest.starts_with('/') || rest.starts_with("/.."))) continue;
    return std::string{fields[4]}.append(rest == "/" ? "" : rest);
  }
  return std::nullopt;
}

/// Version 2 lets a cgroup hand out controllers only while no process lives in it. If it was made
/// for the daemon alone, the daemon and its descendants step aside into a leaf.
void hand_out_memory_controller(const Cgroup& own) {
  // A hook that runs just now may fork while the others are being moved.
  for (int tries = 0; tries < 10; ++tries) {
    if (own.set("cgroup.subtree_control", "+memory") || errno != EBUSY) return;
    const auto members = own.members();
    const auto strangers = [&] {
      const auto is_daemon = [](const Process& process) { return process.pid == ::getppid(); };
      const auto ours = families(all_processes(), is_daemon);
      return std::ranges::any_of(members, [&](const Process& member) {
        return std::ranges::count(ours, member.pid, &Process::pid) == 0 && find_process(member.pid);
      });
    };
    if (strangers()) return;
    const auto leaf = own.child(daemon_leaf);
    ::mkdir(leaf.path.c_str(), 0755);
    for (const auto& process : members) leaf.set("cgroup.procs", std::to_string(process.pid));
  }
}

/// systemd cannot start a service again in a cgroup that still hands out controllers to its last
/// run's jobs. So the units keep jobs in another service's, whose one process steps aside.
Cgroup prepare_lent_cgroup(const std::string& name) {
  const auto lent = locate_cgroup(read_or_empty("/proc/self/mountinfo"), "0::" + name);
  if (!lent || ::access(lent->path.c_str(), W_OK) != 0) {
    throw std::runtime_error{"TROUPE_CGROUPS names " + name + ", which is missing or not writable"};
  }
  const auto leaf = lent->child("holder");
  ::mkdir(leaf.path.c_str(), 0755);
  for (const auto& process : lent->members()) leaf.set("cgroup.procs", std::to_string(process.pid));
  lent->set("cgroup.subtree_control", "+memory");
  return *lent;
}

}  // namespace

std::optional<Cgroup> locate_cgroup(std::string_view mounts, std::string_view memberships,
                                    std::string_view controller) {
  for (const auto version : {CgroupVersion::v1, CgroupVersion::v2}) {
    const auto member = membership(memberships, version, controller);
    if (auto path = member ? mounted_path(mounts, version, controller, *member) : std::nullopt) {
      return Cgroup{version, std::move(*path)};
    }
  }
  return std::nullopt;
}

std::optional<Cgroup> own_cgroup(std::string_view controller) {
  return locate_cgroup(read_or_empty("/proc/self/mountinfo"), read_or_empty("/proc/self/cgroup"),
                       controller);
}

Cgroup prepare_own_cgroup() {
  auto own = own_cgroup("memory");
  if (!own) throw std::runtime_error{"none are mounted"};
  if (own->version == CgroupVersion::v2) {
    const char* lent = std::getenv("TROUPE_CGROUPS");
    if (lent != nullptr && *lent == '/') return prepare_lent_cgroup(lent);
    const auto slash = own->path.rfind('/');
    const bool stepped_aside = own->path.substr(slash + 1) == daemon_leaf;
    if (stepped_aside) own->path.erase(slash);
    hand_out_memory_controller(*own);
  }
  return *own;
}

}  // namespace troupe::shepherd
