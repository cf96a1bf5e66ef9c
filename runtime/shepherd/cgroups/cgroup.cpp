#include "runtime/shepherd/cgroups/cgroup.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

/// The number on the line of `table` that starts with `key`.
uint64_t number_after(std::string_view key, std::string_view table) {
  for (const auto line : split(table, '\n')) {
    if (line.starts_with(key)) return parse_number<uint64_t>(line.substr(key.size())).value_or(0);
  }
  return 0;
}

}  // namespace

Cgroup Cgroup::child(std::string_view name) const { return {version, (path + '/').append(name)}; }

void Cgroup::create() const {
  if (::mkdir(path.c_str(), 0755) != 0) throw_errno("cannot create the cgroup " + path);
}

void Cgroup::join() const {
  // Moving one's own thread spares version 1 a machine-wide lock and its wait of milliseconds.
  if (!set(version == CgroupVersion::v1 ? "tasks" : "cgroup.procs", "0")) {
    throw_errno("cannot join the cgroup " + path);
  }
}

void Cgroup::limit_memory(uint64_t bytes) const {
  const bool v1 = version == CgroupVersion::v1;
  const auto limit = std::to_string(bytes);
  if (!set(v1 ? "memory.limit_in_bytes" : "memory.max", limit)) {
    throw_errno("cannot limit the memory of the cgroup " + path);
  }
  // These files exist only where the kernel counts swap.
  v1 ? set("memory.memsw.limit_in_bytes", limit) : set("memory.swap.max", "0");
}

bool Cgroup::set(std::string_view file, std::string_view value) const {
  const Fd control{::open(child(file).path.c_str(), O_WRONLY | O_CLOEXEC)};
  return control && write_all(control.get(), value);
}

std::string Cgroup::get(std::string_view file) const { return read_or_empty(child(file).path); }

std::vector<Process> Cgroup::members() const {
  std::vector<Process> processes;
  const auto pids = get("cgroup.procs");
  for (const auto pid : split(pids, '\n')) {
    if (auto process = find_process(parse_number<pid_t>(pid).value_or(0))) {
      processes.push_back(std::move(*process));
    }
  }
  return processes;
}

void Cgroup::kill() const {
  if (version == CgroupVersion::v2) set("cgroup.kill", "1");
}

void Cgroup::remove() const {
  if (::rmdir(path.c_str()) == 0 || errno != EBUSY) return;
  try {
    for (const auto& name : names_in(path)) child(name).remove();
  } catch (const std::system_error&) {
    return;  // Another process was quicker.
  }
  ::rmdir(path.c_str());
}

uint64_t Cgroup::peak_bytes() const {
  const auto peak = get(version == CgroupVersion::v1 ? "memory.max_usage_in_bytes" : "memory.peak");
  return peak.empty() ? charged_bytes() : number_after("", peak);
}

uint64_t Cgroup::charged_bytes() const {
  return number_after(
      "", get(version == CgroupVersion::v1 ? "memory.usage_in_bytes" : "memory.current"));
}

MemoryUse Cgroup::memory_use() const {
  const bool v1 = version == CgroupVersion::v1;
  const auto table = get("memory.stat");
  const auto count = [&](const std::string& key) {
    return number_after((v1 ? "total_" : "") + key + ' ', table);
  };
  return {.held_bytes = count(v1 ? "rss" : "anon") + count("shmem"),
          .cache_bytes = count("active_file") + count("inactive_file")};
}

uint64_t Cgroup::oom_kills() const {
  return number_after("oom_kill ",
                      get(version == CgroupVersion::v1 ? "memory.oom_control" : "memory.events"));
}

}  // namespace troupe::shepherd
