#pragma once

#include <map>

#include "actors/core/supervisor.hpp"
#include "protocol/records/launch.hpp"

namespace troupe::test {

/// A machine's processes and spool, which outlast its actors. A job's command is its exit status
/// and how many seconds it runs.
struct PretendHost {
  struct Process {
    StepReport report;
    Resources resources;
    caf::actor_clock::time_point ends;
    Outcome outcome;
  };

  bool is_up = true;
  std::string incarnation = "first boot";
  std::map<StepId, Process> spool;
  std::map<JobId, int> runs;
  std::vector<JobId> start_order;
  Duration contact{};
  int64_t most_millicpus = 0;  ///< In use at one time.

  void reboot();
};

ChildSpec pretend_launcher(const std::string& node, PretendHost& host);

}  // namespace troupe::test
