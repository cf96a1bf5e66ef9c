#include <sys/stat.h>
#include <unistd.h>

#include "config/cluster_file.hpp"
#include "protocol/records/limits.hpp"
#include "runtime/checkup/machine_checks.hpp"
#include "runtime/cli/daemon_process.hpp"
#include "runtime/cli/doctor/examination.hpp"
#include "runtime/posix/whereabouts.hpp"

namespace troupe::cli::doctor {
namespace {

bool can_be_read(const std::string& path) { return ::access(path.c_str(), R_OK) == 0; }

bool has_memory_controller() {
  const std::string offered = "/sys/fs/cgroup/cgroup.controllers";
  return can_be_read("/sys/fs/cgroup/memory/tasks") ||
         (can_be_read(offered) && read_file(offered).find("memory") != std::string::npos);
}

void check_config_file(const checkup::RememberedFlags& flags, checkup::Findings& findings) {
  if (!flags.config_file) return;
  try {
    const auto& path = *flags.config_file;
    const auto config = config::read_cluster_file(path, read_file(path, limits::frame_bytes));
    checkup::check_controller_hooks(config, findings);
    if (!flags.no_node) checkup::check_node_hooks(config, findings);
  } catch (const std::runtime_error& error) {
    findings.push_back({Severity::problem, "configuration", error.what(),
                        "mend the file that --config names, or the daemon will not start"});
  }
}

/// Tells whether the caller has the daemon's rights, without which further checks would mislead.
bool check_own_files(const Home& home, checkup::Findings& findings) {
  checkup::check_programs(programs_folder(), findings);
  checkup::check_disk(home, findings);
  struct stat status {};
  if (::stat(home.path.c_str(), &status) != 0 || status.st_uid == ::geteuid()) {
    checkup::check_permissions(home, findings);
    return true;
  }
  findings.push_back({Severity::note, "permissions",
                      home.path + " belongs to uid " + std::to_string(status.st_uid) +
                          ", so its files and hooks were not examined",
                      "run `troupe doctor` as that user"});
  return false;
}

}  // namespace

void examine_idle_machine(const Home& home, Diagnosis& diagnosis) {
  checkup::Findings findings;
  const auto flags = checkup::RememberedFlags::in(home);
  if (check_own_files(home, findings)) check_config_file(flags, findings);
  if (!flags.no_node && !has_memory_controller()) {
    findings.push_back({Severity::warning, "cgroups",
                        "no memory controller is mounted, so memory limits cannot be enforced",
                        "mount cgroups at /sys/fs/cgroup, with the memory controller enabled"});
  }
  diagnosis.add_all({}, findings);
}

void examine_if_standby(const Home& home, const api::DaemonInfo& daemon, Diagnosis& diagnosis) {
  if (daemon.is_controller || (daemon.node && !checkup::RememberedFlags::in(home).store)) return;
  checkup::Findings findings;
  if (check_own_files(home, findings)) checkup::check_controller_hooks(daemon.config, findings);
  diagnosis.add_all({daemon.node}, findings);
}

}  // namespace troupe::cli::doctor
