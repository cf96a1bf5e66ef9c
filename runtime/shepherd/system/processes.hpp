#pragma once

// Starting, finding and signalling processes, without ever mistaking a reused pid.

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/posix/fd.hpp"

namespace troupe::shepherd {

/// Runs `body` in a forked copy of this single-threaded process, which then exits: with status 1
/// if `body` threw. Throws, naming `what`, if there can be no such process.
pid_t fork_to(const char* what, const std::function<void()>& body);

/// Like "exited with status 3" or "killed by SIGSEGV".
std::string ending_text(int wait_status);
/// The same, to follow a subject: "was killed by SIGSEGV".
std::string ending_predicate(int wait_status);

/// Empty if there is no such process.
Fd open_pidfd(pid_t pid);
void send_signal(const Fd& pidfd, int signal);

/// Time since boot, in the unit in which the kernel gives a process's start.
using Ticks = uint64_t;
Ticks ticks_now();

struct Process {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t group = 0;
  pid_t session = 0;
  Ticks started = 0;
  bool is_zombie = false;  ///< With no thread left.
  bool is_runnable = false;
  std::string name;
};

std::optional<Process> find_process(pid_t pid);
/// Reads all of /proc, so it is kept off the path of a job that simply runs and ends.
std::vector<Process> all_processes();

/// Those of `processes` that satisfy `is_root`, and all their descendants.
std::vector<Process> families(std::vector<Process> processes,
                              const std::function<bool(const Process&)>& is_root);

/// Does nothing if the pid has come to name another process.
void send_signal(const Process& process, int signal);

/// Names the numbering that this process's pids belong to. Throws unless /proc shows that one.
uint64_t pid_namespace();

}  // namespace troupe::shepherd
