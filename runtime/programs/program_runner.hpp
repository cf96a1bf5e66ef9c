#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "runtime/programs/warden_process.hpp"

namespace troupe {

/// Runs a site's programs side by side, from one thread of its own. No call blocks.
class ProgramRunner {
 public:
  using OnEnd = std::function<void(uint64_t tag, ProgramEnd)>;

  /// `shepherd` is the path of `troupe-shepherd`. `on_end` comes once for each call, from that
  /// thread, and at the latest 2 s after the call's timeout.
  ProgramRunner(std::string shepherd, OnEnd on_end);
  /// Kills the programs that still run. No callback follows.
  ~ProgramRunner();
  ProgramRunner(const ProgramRunner&) = delete;
  ProgramRunner& operator=(const ProgramRunner&) = delete;

  void start(uint64_t tag, ProgramCall call);
  /// Kills that program, unless it has ended.
  void stop(uint64_t tag);

 private:
  struct Run {
    uint64_t tag = 0;
    ProgramCall call;
    shepherd::Deadline deadline;
    std::optional<WardenProcess> warden;  ///< Empty while it waits for its turn.
  };

  void serve();
  void take_requests();
  void start_those_due();
  void follow_wardens();
  std::optional<ProgramEnd> try_to_start(Run& run);
  void report(const Run& run, ProgramEnd end);

  std::string shepherd_;
  OnEnd on_end_;
  Fd wake_;

  std::mutex mutex_;
  std::list<Run> arrivals_;
  std::vector<uint64_t> stops_;
  bool is_closing_ = false;

  // Only the thread touches these.
  std::list<Run> runs_;
  std::map<std::string, size_t> running_by_role_;
  bool is_leaving_ = false;

  std::thread thread_;
};

}  // namespace troupe
