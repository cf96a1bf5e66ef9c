#pragma once

#include <unistd.h>

#include <string>

#include "runtime/shepherd/cgroups/cgroup_pool.hpp"
#include "runtime/shepherd/cpus/cpu_pool.hpp"
#include "runtime/shepherd/spool/contact_file.hpp"
#include "runtime/shepherd/spool/doorbell.hpp"
#include "runtime/shepherd/spool/spool.hpp"

namespace troupe::shepherd {

struct ForemanSeat;
struct RunnerSeat;
struct RunnerEnd;

/// What a launcher sets up once, and each process that it forks inherits.
struct Site {
  std::string home;
  std::string node_name;
  uint64_t open_files = 0;
  Spool spool;
  CpuPool cpus;
  /// What a first process does that has no program to execute; see step/runner_seat.hpp.
  RunnerEnd (*runner)(RunnerSeat) = nullptr;
  /// Likewise for a group of tasks; see step/foreman_seat.hpp.
  void (*foreman)(const ForemanSeat&) = nullptr;
  uint64_t pid_namespace = shepherd::pid_namespace();
  pid_t launcher = ::getpid();
  Doorbell doorbell{spool.doorbell_file()};
  ContactFile contact{spool.contact_file(), spool.boot_id()};
  CgroupPool cgroups{cpus.all()};
};

}  // namespace troupe::shepherd
